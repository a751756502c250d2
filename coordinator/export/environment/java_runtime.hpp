#pragma once

#include <string_view>

namespace trawl::protocol {

/// The one class of a Java driver that is the same for every protocol.
inline constexpr std::string_view java_runtime = R"java(import java.util.ArrayList;
import java.util.List;

/** The threads of a driver, and the events that they and the stubs wait for. */
final class EnvThreads {
  private static final Object lock = new Object();
  private static final List<String> posted = new ArrayList<>();
  /** Threads that must still do something before the protocol can end. */
  private static int busy;
  private static Throwable failure;

  /** Returns when the protocol has ended, or throws what a thread threw. */
  static void run(Runnable driver) throws Throwable {
    synchronized (lock) {
      start(driver, null);
      while (busy > 0 && failure == null) pause();
      if (failure != null) throw failure;
      if (!posted.isEmpty()) throw new AssertionError("the protocol has ended without " + posted);
    }
  }

  static void post(String event) {
    synchronized (lock) {
      posted.add(event);
      lock.notifyAll();
    }
  }

  static void await(String event) {
    synchronized (lock) {
      while (!posted.remove(event)) pause();
    }
  }

  /** The first way that has a posted event. If the protocol may end here, none need ever come. */
  static int announced(boolean mayEnd, String[]... ways) {
    synchronized (lock) {
      if (mayEnd) busy--;
      lock.notifyAll();
      for (;; pause()) {
        for (int way = 0; way < ways.length; way++) {
          for (String event : ways[way]) {
            if (!posted.contains(event)) continue;
            if (mayEnd) busy++;
            return way;
          }
        }
      }
    }
  }

  /** Makes a call on a thread of its own. */
  static void request(Runnable call) {
    start(call, null);
  }

  static void fork(Runnable... operands) {
    int[] left = {operands.length};
    synchronized (lock) {
      for (Runnable operand : operands) start(operand, left);
      busy--;
      while (left[0] > 0) pause();
    }
  }

  private static void start(Runnable body, int[] left) {
    Thread thread = new Thread(() -> {
      Throwable thrown = null;
      try {
        body.run();
      } catch (Throwable caught) {
        thrown = caught;
      }
      synchronized (lock) {
        if (failure == null) failure = thrown;
        // The last operand of a fork leaves its place among the busy to the thread that waits for it.
        if (left == null || --left[0] > 0) busy--;
        lock.notifyAll();
      }
    });
    synchronized (lock) {
      busy++;
    }
    thread.setDaemon(true);
    thread.start();
  }

  private static void pause() {
    try {
      lock.wait();
    } catch (InterruptedException interruption) {
      throw new IllegalStateException(interruption);
    }
  }
}
)java";

}  // namespace trawl::protocol
