import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Leaks a class loader, holds an object on a stack only, prints "ready", and waits for its input to end. */
public class Subject {
  static class Base { byte flag; }
  static class Middle extends Base { long time; short code; }
  static class Leaf extends Middle { Object next; char letter; int count; boolean done; }
  static class OnStack {}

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
    waitWith(new OnStack());
  }
}
