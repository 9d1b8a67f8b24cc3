package testloom.guard;

import java.io.File;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * What the JDK's own classes call once they are fenced. It is loaded beside them, as an agent.
 *
 * <p>The sandbox keeps the user safe during a search. This notices the tests that would not be safe outside it, even
 * where the subject swallows the refusal, so that they are never exported.
 */
public final class Guard {
    /** Where the search's clock stands: June 2025. */
    private static final long FROZEN = 1_750_000_000_000L;
    private static final int MOST_BITS = 1 << 16;
    private static final String JDK = System.getProperty("java.home");
    private static final Error STOP = new Stop();

    public static final List<Thread> STARTED = new ArrayList<>();
    public static Instrumentation instrumentation;
    /** A test is running. */
    public static volatile boolean armed;
    public static Thread watchdog;
    /** Why the test was stopped. */
    public static volatile String reason;
    /** The test has drawn a random number, or read the environment. */
    public static boolean unsteady;
    /** How many classes are being initialised. */
    public static int initialising;
    public static boolean frozen;
    /** The milliseconds that are added to the clock. A frozen clock gains one whenever it is read. */
    public static long skew;

    private static final class Stop extends Error {
        private static final long serialVersionUID = 1;

        Stop() {
            super("the test was stopped", null, false, false);
        }
    }

    private Guard() {}

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
    }

    public static void note(String why) {
        if (armed && reason == null) {
            reason = why;
        }
    }

    public static void stop(String why) {
        if (armed && Thread.currentThread() != watchdog) {
            note(why);
            throw STOP;
        }
    }

    public static void write() {
        stop("it changes a file");
    }

    public static void open(Object options) {
        if (armed && options instanceof Set<?> set && (set.contains(StandardOpenOption.WRITE)
                || set.contains(StandardOpenOption.APPEND) || set.contains(StandardOpenOption.DELETE_ON_CLOSE))) {
            write();
        }
    }

    public static void access(int mode) {
        // RandomAccessFile's flag for reading alone.
        if (mode != 1) {
            write();
        }
    }

    public static void list(Object folder) {
        if (armed && initialising == 0 && !folder.toString().startsWith(JDK)
                && (folder instanceof File file ? file.isDirectory() : Files.isDirectory((Path) folder))) {
            stop("it lists a folder");
        }
    }

    public static void connect() {
        stop("it uses the network");
    }

    public static void spawn() {
        stop("it starts a process");
    }

    public static void exit() {
        stop("it ends the JVM");
    }

    public static void load(Object caller) {
        ClassLoader loader = caller == null ? null : ((Class<?>) caller).getClassLoader();
        if (loader != null && loader != ClassLoader.getPlatformClassLoader()) {
            stop("it loads native code");
        }
    }

    /** What a class sets as it is loaded, the user's own tests set too. */
    public static void configure() {
        if (initialising == 0) {
            stop("it changes a setting of the JVM");
        }
    }

    public static void failed(Object message) {
        if (message instanceof String text && text.contains("Permission denied")) {
            errno(13);
        }
    }

    public static void errno(int number) {
        // EPERM and EACCES.
        if (number == 1 || number == 13) {
            note("the sandbox denied it something");
        }
    }

    public static void start(Object thread) {
        if (armed && initialising == 0) {
            synchronized (STARTED) {
                STARTED.add((Thread) thread);
            }
        }
    }

    public static void sleep() {
        stop("it waits");
    }

    public static void draw() {
        unsteady |= initialising == 0;
    }

    /** A huge power or shift takes minutes inside the JDK, where nothing counts steps. */
    public static void grow(int bits) {
        if ((bits > MOST_BITS || bits < -MOST_BITS) && initialising == 0) {
            stop("it takes too many steps");
        }
    }

    public static long currentTimeMillis() {
        return frozen ? FROZEN + skew++ : System.currentTimeMillis() + skew;
    }

    public static long nanoTime() {
        return frozen ? currentTimeMillis() * 1_000_000 : System.nanoTime();
    }

    public static Instant instant(Instant real) {
        return frozen ? Instant.ofEpochMilli(currentTimeMillis()) : real.plusMillis(skew);
    }
}
