import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Puts a password wherever a program can, and dumps its heap to the file that is named. */
public class Secretive {
  static final String LITERAL = "hunter2-tr0ub4dor";
  static final List<Object> KEPT = new ArrayList<>();
  static long inStatic;

  static class Base { long inherited; }
  static class Account extends Base { Object next; double own; }

  public static void main(String[] args) throws Exception {
    long number = ByteBuffer.wrap(LITERAL.getBytes(StandardCharsets.ISO_8859_1)).getLong();
    Account account = new Account();
    inStatic = account.inherited = number;
    account.own = Double.longBitsToDouble(number);
    KEPT.addAll(List.of(account, number, new long[] {number}, LITERAL.toCharArray(), LITERAL + "\u20ac",
        new StringBuilder(LITERAL), ByteBuffer.allocateDirect(1_000_001)));
    for (int i = 0; i < 3000; i++) {
      KEPT.add(String.format("%0999d", i));
    }
    Thread.currentThread().setName("for " + LITERAL);
    ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[0], true);
  }
}
