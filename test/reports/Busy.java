import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Threads that hold memory in locals and thread locals, and a virtual one if the JDK has those. */
public class Busy {
  static final int MIB = 1 << 20;
  static final ThreadLocal<byte[]> BUFFER = new ThreadLocal<>();
  static final byte[] COMMON = new byte[4 * MIB];

  static void work(CountDownLatch ready) {
    byte[] first = new byte[2 * MIB], second = new byte[3 * MIB], common = COMMON;
    BUFFER.set(new byte[MIB]);
    ready.countDown();
    while (!Thread.interrupted()) {
      LockSupport.park();
    }
    Reference.reachabilityFence(List.of(first, second, common));
  }

  static void await(Thread thread, String name, CountDownLatch ready) throws Exception {
    thread.setName(name);
    ready.await();
    while (thread.getState() != Thread.State.WAITING) {
      Thread.sleep(1);
    }
  }

  public static void main(String[] args) throws Exception {
    CountDownLatch ready = new CountDownLatch(1), virtualReady = new CountDownLatch(1);
    Thread worker = new Thread(() -> work(ready));
    worker.setDaemon(true);
    worker.start();
    await(worker, "worker", ready);
    if (Runtime.version().feature() >= 21) {
      Runnable task = () -> work(virtualReady);
      Object thread = Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
      await((Thread) thread, "light", virtualReady);
    }
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
  }
}
