/* A request arrives on the channel INTERFACE_METHOD, and its response leaves on INTERFACE_METHOD_return. */
chan log_start = [0] of { bit };  chan log_start_return = [0] of { bit };
chan log_stop = [0] of { bit };   chan log_stop_return = [0] of { bit };

bool file_open;

active proctype logger() {
end:
  do
  :: log_start?_ -> assert(!file_open); file_open = true; log_start_return!0
  :: log_stop?_ -> assert(file_open); file_open = false; log_stop_return!0
  od
}
