import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Leaks of several shapes between two dumps, beside a large table that only becomes a local variable too. */
public class Growing {
    static final class Order {
        final Object a = new byte[400], b = new int[100], c = new long[50], d = new char[200];
    }

    static final class Session {
        final List<byte[]> log = new ArrayList<>();
    }

    static final class Shared {
        final byte[] data = new byte[300];
    }

    static final class Service {
        final Map<Integer, Order> byId = new HashMap<>();
        final List<byte[]> steady = new ArrayList<>();
    }

    static final Service SERVICE = new Service();
    static final List<Session> SESSIONS = new ArrayList<>();
    static final List<byte[]> PLAIN = new ArrayList<>();

    static final class Left {
        static final List<Shared> ALL = new ArrayList<>();
    }

    static final class Right {
        static final List<Shared> ALL = new ArrayList<>();
    }

    static void dump(String name) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(name, true);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 200; i++) {
            SESSIONS.add(new Session());
            SERVICE.steady.add(new byte[100000]);
        }
        dump("before.hprof");
        SESSIONS.add(new Session());
        for (int i = 0; i < 2000; i++) {
            SERVICE.byId.put(i, new Order());
            PLAIN.add(new byte[1000]);
            SESSIONS.get(i % 200).log.add(new byte[600]);
            Left.ALL.add(new Shared());
            Right.ALL.add(Left.ALL.get(i));
        }
        List<byte[]> local = SERVICE.steady;
        dump("after.hprof");
        local.clear();
    }
}
