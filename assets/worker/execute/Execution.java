package testloom.worker;

import com.google.gson.Gson;
import com.google.gson.stream.JsonWriter;
import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ForkJoinWorkerThread;
import testloom.guard.Guard;
import testloom.worker.Comparisons.Operands;
import testloom.worker.Interpreter.Statement;

/** One run of one test. The other side is search/execution.rs. */
final class Execution {
    private static final Gson JSON = new Gson();
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    /** The bytes that a test may allocate for each step that it may take. */
    private static final int BYTES_A_STEP = 400;
    private static final int GRACE_MILLISECONDS = 50;
    private static final int SAMPLED_OPERANDS = 2;

    /** How many statements came to their end. */
    volatile int ran;
    String stop;
    /** What the stop cost, in milliseconds or so. It comes from a table, so that a search repeats. */
    int cost;
    /** The JVM is fit for no other test. */
    boolean spoils;
    private String thrown;
    private int novel = -1;
    private int unsteady = -1;
    private final long[] reached = new long[Trace.reached.length];
    private final List<Operands> sampled = new ArrayList<>();
    private final List<Seen> values = new ArrayList<>();
    private List<String> changed = List.of();

    void run(Interpreter interpreter, List<Statement> test, long steps, boolean observes, String home) {
        Object[] made = new Object[test.size()];
        long before = THREADS.getCurrentThreadAllocatedBytes();
        int classes = Instrumented.loaded;
        begin(steps);
        try {
            for (int at = 0; at < made.length && Guard.reason == null; at++) {
                Trace.statement = at;
                made[at] = interpreter.run(test.get(at), made);
                if (test.get(at).value() == null && Guard.reason == null) {
                    finish(at);
                }
                if (observes) {
                    values.add(Seen.of(made[at]));
                }
                ran = Guard.reason == null ? at + 1 : at;
            }
        } catch (OutOfMemoryError full) {
            Guard.note("it runs out of memory");
        } catch (StackOverflowError deep) {
            Guard.note("it overflows the stack");
        } catch (LinkageError broken) {
            Guard.note("a class cannot be loaded: " + (broken.getCause() == null ? broken : broken.getCause()));
        } catch (Throwable failure) {
            thrown = Seen.nameable(failure.getClass(), home);
            if (observes) {
                values.add(Seen.message(failure));
            }
        }
        notice(ran);
        // Loading a class allocates too, and only once.
        if (THREADS.getCurrentThreadAllocatedBytes() - before > steps * BYTES_A_STEP && classes == Instrumented.loaded) {
            Guard.note("it runs out of memory");
        }
        end();
    }

    static void begin(long steps) {
        Trace.restart();
        Steps.left = steps;
        Guard.reason = null;
        Guard.unsteady = false;
        Guard.initialising = 0;
        Guard.skew = Guard.frozen ? 0 : Guard.skew;
        Guard.armed = true;
    }

    private void finish(int statement) {
        for (int at = 0; at < reached.length; at++) {
            reached[at] |= Trace.reached[at];
        }
        notice(statement);
    }

    private void notice(int statement) {
        unsteady = unsteady < 0 && Guard.unsteady ? statement : unsteady;
        novel = Steps.tookNewPath() ? statement : novel;
    }

    private void end() {
        if (Thread.interrupted()) {
            Guard.note("it interrupts its thread");
        }
        if (!Guard.STARTED.isEmpty()) {
            endThreads();
        }
        stop = Guard.reason;
        cost = stop == null ? 0 : stop.contains("memory") || stop.contains("blocks") ? 100 : stop.contains("stack") ? 5 : 0;
        Steps.left = Long.MAX_VALUE;
        for (int count = 0; count < SAMPLED_OPERANDS && Comparisons.count > 0; count++) {
            int from = Comparisons.oldest(0, count == 0 ? 8 : Integer.MAX_VALUE);
            sampled.add(Comparisons.operands(from + Comparisons.roll(Comparisons.count - from)));
        }
        try {
            changed = Statics.restore();
        } catch (RuntimeException | Error failure) {
            stop = "it leaves static state that cannot be put back";
            spoils = true;
        }
        cost = spoils ? 1000 : cost;
        Guard.armed = false;
    }

    private void endThreads() {
        List<Thread> started;
        synchronized (Guard.STARTED) {
            started = List.copyOf(Guard.STARTED);
            Guard.STARTED.clear();
        }
        // What another thread computes depends on when it runs.
        unsteady = 0;
        try {
            for (Thread thread : started) {
                if (!(thread instanceof ForkJoinWorkerThread) && !spoils && !hasEnded(thread)) {
                    Guard.note("it blocks, or leaves a thread running");
                    Steps.left = -1;
                    thread.interrupt();
                    spoils = !hasEnded(thread);
                }
            }
        } catch (InterruptedException interrupted) {
            spoils = true;
        }
    }

    private static boolean hasEnded(Thread thread) throws InterruptedException {
        thread.join(GRACE_MILLISECONDS);
        return !thread.isAlive();
    }

    /** As an array, which is short. The second set of goals has those of a statement that threw as well. */
    void write(JsonWriter out, boolean observes) throws IOException {
        out.beginArray().value(ran).value(thrown).value(stop).value(cost);
        out.value(novel < 0 ? null : Integer.valueOf(novel)).value(unsteady < 0 ? null : Integer.valueOf(unsteady));
        for (long[] words : List.of(reached, stop == null ? Trace.reached : reached)) {
            out.beginArray();
            for (long word : words) {
                out.value(word);
            }
            out.endArray();
        }
        out.beginArray();
        for (int at = 0; at < Trace.missedCount; at++) {
            int goal = Trace.missed[at];
            if ((Trace.reached[goal >> 6] >>> goal & 1) == 0 && (stop == null || Trace.statements[goal] < ran)) {
                out.beginArray().value(goal).value(Float.floatToIntBits((float) Trace.distances[goal]));
                write(out.value(Trace.statements[goal]), Trace.operands[goal]);
                out.endArray();
            }
        }
        out.endArray().beginArray();
        for (Operands operands : sampled) {
            if (operands != null) {
                write(out, operands);
            }
        }
        out.endArray().jsonValue(observes ? JSON.toJson(values) : "[]").jsonValue(observes ? JSON.toJson(changed) : "[]");
        out.endArray();
    }

    private static void write(JsonWriter out, Operands operands) throws IOException {
        if (operands == null) {
            out.nullValue();
            return;
        }
        out.beginArray();
        for (Object operand : List.of(operands.had(), operands.wanted())) {
            if (operand instanceof Double real) {
                out.value(real.isNaN() ? 0 : Math.max(Math.min(real, Double.MAX_VALUE), -Double.MAX_VALUE));
            } else if (operand instanceof Number whole) {
                out.value(whole.longValue());
            } else {
                out.value((String) operand);
            }
        }
        out.value(operands.isPattern()).endArray();
    }
}
