import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;

/** A shop whose checkouts never stop listening for prices. docs/guides/java-leak.md finds the leak. */
public class Shop {
    static final class Prices {
        static final List<Checkout> listeners = new ArrayList<>();
    }

    static final class Receipts {
        static final Queue<Checkout> latest = new ArrayDeque<>();

        static void keep(Checkout checkout) {
            latest.add(checkout);
            if (latest.size() > 10) {
                latest.remove();
            }
        }
    }

    static final class Checkout {
        final byte[] receipt = new byte[4000];
        final String customer;
        boolean isOpen;

        Checkout(String customer) {
            this.customer = customer;
        }

        void open() {
            isOpen = true;
            Prices.listeners.add(this);
        }

        void close() {
            isOpen = false;
            Receipts.keep(this);
        }
    }

    static void serve(int customers) {
        for (int i = 0; i < customers; i++) {
            Checkout checkout = new Checkout("customer" + i + "@example.com");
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
