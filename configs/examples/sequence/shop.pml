/* A shop that asks its bank before it answers. With -D HASTY it may send the receipt first. */
mtype = { order, charge, approved, declined, receipt, sorry };

chan to_shop = [1] of { mtype };
chan to_bank = [1] of { mtype };
chan from_bank = [1] of { mtype };
chan to_customer = [1] of { mtype };

active proctype customer() {
end:
  do
  :: to_shop!order -> to_customer?_
  od
}

active proctype shop() {
end:
  do
  :: to_shop?order ->
     to_bank!charge;
     if
     :: from_bank?approved -> to_customer!receipt
     :: from_bank?declined -> to_customer!sorry
#ifdef HASTY
     :: to_customer!receipt -> from_bank?_
#endif
     fi
  od
}

active proctype bank() {
end:
  do
  :: to_bank?charge -> from_bank!approved
  :: to_bank?charge -> from_bank!declined
  od
}
