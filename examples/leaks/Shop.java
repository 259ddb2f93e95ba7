import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** A shop whose checkouts never stop listening for prices. docs/guides/leaks.md finds the leak. */
public class Shop {
    static final class Prices {
        static final List<Checkout> listeners = new ArrayList<>();
    }

    static final class Checkout {
        final byte[] receipt = new byte[4000];

        void open() {
            Prices.listeners.add(this);
        }

        void close() {
            // Missing: Prices.listeners.remove(this);
        }
    }

    static void serve(int customers) {
        for (int i = 0; i < customers; i++) {
            Checkout checkout = new Checkout();
            checkout.open();
            checkout.close();
        }
    }

    static void dumpHeap(String path) throws IOException {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(path, true);
    }

    public static void main(String[] arguments) throws IOException {
        serve(100);
        dumpHeap("before.hprof");
        serve(2000);
        dumpHeap("after.hprof");
    }
}
