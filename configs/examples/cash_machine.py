#!/usr/bin/env python3
"""A program that cash_machine.xlia describes, for its TTCN-3 suite to run against.

cash_machine.py [SECONDS_PER_UNIT [FAULT]]: the fault `forgetful` keeps the balance as it is after a
withdrawal, and `mute` prints no receipt.
"""

import os
import select
import sys

UNIT = float(sys.argv[1]) if len(sys.argv) > 1 else 1.0
FAULT = sys.argv[2] if len(sys.argv) > 2 else ""


def say(line: str) -> None:
    print(line, flush=True)


def hear(patience: float | None = None) -> int | None:
    """The value of the next input, or None if none comes in time."""
    if not select.select([0], [], [], patience)[0]:
        return None
    line = b""
    while not line.endswith(b"\n"):
        line += os.read(0, 1) or sys.exit()
    return int(line.partition(b"(")[2].rstrip(b")\n") or 0)


def identify() -> bool:
    for tries in (1, 2, 3):
        code = hear(20 * UNIT)
        if code is None:
            say("output refuse(TOO_SLOW)")
        if code in (None, 4711):
            return code is not None
        say("output keep" if tries == 3 else "output refuse(WRONG_CODE)")
    return False


balance = 100
say("ready")
while True:
    hear()
    if not identify():
        continue
    while (amount := hear() or 0) > balance:
        say("output refuse(NO_FUNDS)")
    say(f"output cash({amount})")
    balance -= 0 if FAULT == "forgetful" else amount
    if FAULT != "mute":
        say(f"output receipt({balance})")
