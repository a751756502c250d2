// Any N integers go into a linked list, and come out in order.
#include <assert.h>
#include <stdlib.h>

int __VERIFIER_nondet_int(void);

struct node {
  int key;
  struct node *next;
};

void insert(struct node **link, int key) {
  while (*link && (*link)->key < key) link = &(*link)->next;
  struct node *added = malloc(sizeof *added);
  *added = (struct node){key, *link};
  *link = added;
}

int main(void) {
  struct node *head = 0;
  for (int i = 0; i < N; i++) insert(&head, __VERIFIER_nondet_int());
  while (head) {
    struct node *next = head->next;
    assert(!next || head->key <= next->key);
    free(head);
    head = next;
  }
}
