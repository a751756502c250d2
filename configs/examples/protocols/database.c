/* The database of database.bp in C. With RACE, a reader takes no lock and can see half of an insert. */
#include <assert.h>
#include <pthread.h>

void log_start(void);
void log_stop(void);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int key;
static int value;

void db_start(void) { log_start(); }

void db_stop(void) { log_stop(); }

void db_insert(int new_key, int new_value) {
  pthread_mutex_lock(&lock);
  key = new_key;
  value = new_value;
  pthread_mutex_unlock(&lock);
}

int db_get(int wanted) {
  int found = -1;
#ifndef RACE
  pthread_mutex_lock(&lock);
#endif
  if (key == wanted) found = value;
#ifndef RACE
  pthread_mutex_unlock(&lock);
#endif
  assert(found != 0);
  return found;
}
