/* N tellers move coins between accounts through one ledger, by rendezvous. The total never changes. */
#ifndef N
#define N 4
#endif
#define ACCOUNTS 3
#define COINS 6

mtype = { debit, credit };
chan request = [0] of { mtype, byte };
byte balance[ACCOUNTS] = { COINS, 0, 0 };
byte carried;

active proctype Ledger() {
  byte account;
  do
  :: atomic {
       request?debit, account ->
       if
       :: balance[account] > 0 -> balance[account]--; carried++
       :: else
       fi
     }
  :: atomic {
       request?credit, account ->
       if
       :: carried > 0 -> balance[account]++; carried--
       :: else
       fi
     }
  :: assert(balance[0] + balance[1] + balance[2] + carried == COINS)
  od
}

active [N] proctype Teller() {
  byte from, to;
  do
  :: select (from : 0 .. 2);
     select (to : 0 .. 2);
     if
     :: request!debit, from -> request!credit, to
     :: skip
     fi
  od
}
