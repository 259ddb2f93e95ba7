import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.SubmissionPublisher;

/** Leaks a class loader, holds an object on a stack only, prints "ready", and waits for its input to end. */
public class Subject {
  static class Base { byte flag; }
  static class Middle extends Base { long time; short code; }
  static class Leaf extends Middle { Object next; char letter; int count; boolean done; }
  static class OnStack {}
  static class PerClass {}
  static class Worker extends Thread { int task; }
  static class Specialist extends Worker { long since; Object tool; byte grade; }

  static final ClassValue<PerClass> PER_CLASS = new ClassValue<>() {
    @Override protected PerClass computeValue(Class<?> type) { return new PerClass(); }
  };

  public static class Greedy {
    public static void main(String[] args) { KEPT.add(new long[1 << 28]); }
  }

  static final List<Object> KEPT = new ArrayList<>();

  static void leakLoader(String folder) throws Exception {
    ClassLoader loader = new URLClassLoader(new URL[] {Path.of(folder).toUri().toURL()}, null);
    KEPT.add(loader.loadClass("Subject$Plugin").getConstructor().newInstance());
  }

  public static class Plugin {
    static final byte[] CACHE = new byte[1_000_000];
  }

  static Object waitWith(OnStack held) throws Exception {
    System.out.println("ready");
    System.in.read();
    return held;
  }

  public static void main(String[] args) throws Exception {
    leakLoader(args[0]);
    for (int length = 0; length < 9; length++) {
      KEPT.addAll(List.of(new Base(), new Middle(), new Leaf(), new Leaf[length], new short[length], new long[length]));
    }
    SubmissionPublisher<String> publisher = new SubmissionPublisher<>(Runnable::run, 1);
    publisher.consume(item -> {});
    ByteBuffer buffer = ByteBuffer.allocateDirect(1_000_001);
    KEPT.addAll(List.of(new Worker(), new Specialist(), new ForkJoinPool(), publisher, buffer.slice(), buffer.duplicate()));
    PER_CLASS.get(String.class);
    waitWith(new OnStack());
  }
}
