import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Has something for each view of the explorer, and grows between two dumps. */
public class Market {
    static final class Customer {
        final String name;
        final List<Order> orders = new ArrayList<>();

        Customer(String name) {
            this.name = name;
        }
    }

    static final class Order {
        final long number;
        final Customer customer;
        final String state = new String("waiting for payment".toCharArray());
        final byte[] receipt;

        Order(long number, Customer customer) {
            this.number = number;
            this.customer = customer;
            receipt = new byte[(int) (200 + number % 500)];
        }
    }

    /** Takes next to nothing itself, and retains the most. */
    static final class Vault {
        final int[] gold = new int[1 << 20];
    }

    static final Map<Long, Order> BY_NUMBER = new HashMap<>();
    static final List<Customer> CUSTOMERS = new ArrayList<>();
    /** Sixty buckets, with a chain of three in each. */
    static final Map<Integer, String> COLLIDING = new HashMap<>(256);
    static final Vault VAULT = new Vault();
    static final Object ODD = new Placeholder_for_a_name_that_no_compiler_would_take();

    static void sell(int count) {
        for (int i = 0; i < count; i++) {
            Customer customer = CUSTOMERS.get(i % CUSTOMERS.size());
            Order order = new Order(BY_NUMBER.size(), customer);
            BY_NUMBER.put(order.number, order);
            customer.orders.add(order);
        }
    }

    static void dump(String name) throws Exception {
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(name, true);
    }

    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 20; i++)
            CUSTOMERS.add(new Customer("customer " + i));
        for (int i = 0; i < 180; i++)
            COLLIDING.put(i / 3 + i % 3 * 256, null);
        sell(1000);
        dump("before.hprof");
        sell(2000);
        long[] ledger = new long[40000];
        dump("after.hprof");
        ledger[0] = 1;
    }
}

class Placeholder_for_a_name_that_no_compiler_would_take {
    final byte[] load = new byte[600000];
}
