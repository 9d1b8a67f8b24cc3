package testloom.worker;

import com.google.gson.Gson;
import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonWriter;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.lang.instrument.UnmodifiableClassException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;
import org.objectweb.asm.MethodTooLargeException;
import testloom.guard.Guard;
import testloom.worker.Protocol.Setup;

/** The JVM in which a search runs its tests, thousands a second. The other side is search/java/executor.rs. */
public final class Executor {
    /** The second line. The clock stands still if there is no skew. A test may take so many milliseconds. */
    private record Start(String subject, Long skew, boolean assertions, long patience) {}

    private static final Gson JSON = new Gson();
    private static final long STACK_BYTES = 1 << 20;
    private static final int TICK_MILLISECONDS = 20;
    /** A test that waits through so many ticks is taken to wait for ever. */
    private static final int IDLE_TICKS = 5;
    /** Loading a class may take so many times the patience. */
    private static final int SLOWER_START = 10;

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8), 1 << 16);
    private final Setup setup;
    private final Start start;
    private final Thread thread = new Thread(null, this::serve, "main", STACK_BYTES);
    private Interpreter interpreter;
    private StringBuilder reply;
    private JsonWriter json;
    private volatile Execution current;

    private Executor() throws IOException {
        setup = JSON.fromJson(in.readLine(), Setup.class);
        start = JSON.fromJson(in.readLine(), Start.class);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Guard.watchdog = Thread.currentThread();
        Executor executor = new Executor();
        executor.thread.start();
        executor.watch();
    }

    private void serve() {
        try {
            String problem = load();
            begin();
            json.name("problem").value(problem).name("given").jsonValue(JSON.toJson(Trace.reached));
            send();
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                answer(new JsonReader(new StringReader(line)));
            }
        } catch (IOException | UnmodifiableClassException | RuntimeException | Error failure) {
            failure.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err)));
        } finally {
            Guard.armed = false;
            Runtime.getRuntime().halt(1);
        }
    }

    /** Initialises the subject, and says why that failed if it did. */
    private String load() throws UnmodifiableClassException {
        Classes classes = new Classes(setup);
        classes.include(start.subject());
        Goals goals = new Goals(classes.family(start.subject()));
        Trace.prepare(goals.count);
        System.setOut(new PrintStream(OutputStream.nullOutputStream()));
        System.setErr(System.out);
        System.setIn(new InputStream() {
            @Override
            public int read() {
                Guard.stop("it reads the standard input");
                return -1;
            }
        });
        Fences.erect();
        Guard.frozen = start.skew() == null;
        Guard.skew = Guard.frozen ? 0 : start.skew();
        try {
            Stream<String> path = Stream.of(setup.testClasses(), setup.classes(), setup.libraries()).flatMap(List::stream);
            Instrumented loader = new Instrumented(Loaders.urls(path), goals);
            loader.setDefaultAssertionStatus(start.assertions());
            thread.setContextClassLoader(loader);
            Statics.loader = loader;
            interpreter = new Interpreter(loader);
            Execution.begin(Long.MAX_VALUE);
            Class.forName(start.subject(), true, loader);
            return Guard.reason == null ? null : "as it is loaded, " + Guard.reason;
        } catch (MethodTooLargeException large) {
            return "its method " + large.getMethodName() + " is too large to instrument";
        } catch (ClassNotFoundException | Error failure) {
            return Guard.reason != null ? "as it is loaded, " + Guard.reason
                    : "it cannot be loaded: " + (failure.getCause() == null ? failure : failure.getCause());
        } finally {
            Guard.armed = false;
        }
    }

    private void answer(JsonReader request) throws IOException {
        long steps = 0;
        int seed = 0;
        boolean observes = false;
        boolean isSpent = false;
        begin();
        json.name("runs").beginArray();
        for (request.beginObject(); request.hasNext() && !isSpent;) {
            switch (request.nextName()) {
                case "define" -> interpreter.define(JSON.fromJson(request, Interpreter.Definition.class));
                case "wanted" -> {
                    String digits = request.nextString();
                    for (int goal = 0; goal < digits.length(); goal++) {
                        Trace.wanted[goal] = (byte) (digits.charAt(goal) - '0');
                    }
                }
                case "steps" -> steps = request.nextLong();
                case "seed" -> seed = request.nextInt();
                case "observes" -> observes = request.nextBoolean();
                default -> isSpent = run(request, steps, seed, observes);
            }
        }
        json.endArray().name("spent").value(isSpent);
        send();
    }

    /** Whether a test has spoilt the JVM, after which no other is run. */
    private boolean run(JsonReader tests, long steps, int seed, boolean observes) throws IOException {
        String home = Mirrors.packageOf(start.subject());
        tests.beginArray();
        for (int number = 0; tests.hasNext(); number++) {
            List<Interpreter.Statement> test = interpreter.read(tests);
            Execution execution = new Execution();
            Comparisons.restart(seed + number * 0x9E3779B9);
            current = execution;
            execution.run(interpreter, test, steps, observes, home);
            synchronized (this) {
                current = null;
                Thread.interrupted();
                execution.write(json, observes);
            }
            if (execution.spoils) {
                return true;
            }
        }
        tests.endArray();
        return false;
    }

    /** Wakes a test that waits, and gives up the JVM for one that is stuck where no step is counted. */
    private void watch() throws IOException, InterruptedException {
        Execution last = null;
        for (long ticks = 0, idle = 0; true; Thread.sleep(TICK_MILLISECONDS)) {
            Execution now = current;
            ticks = now == last && now != null ? ticks + 1 : 0;
            idle = ticks > 0 && thread.getState() != Thread.State.RUNNABLE && Guard.initialising == 0 ? idle + 1 : 0;
            last = now;
            boolean isLate = ticks * TICK_MILLISECONDS > start.patience() * (Guard.initialising > 0 ? SLOWER_START : 1);
            if (isLate || idle >= IDLE_TICKS) {
                intervene(now, isLate || idle >= 3 * IDLE_TICKS);
            }
        }
    }

    private synchronized void intervene(Execution execution, boolean givesUp) throws IOException {
        if (current == execution && givesUp) {
            execution.stop = "it does not end";
            execution.cost = 3000;
            Trace.missedCount = 0;
            execution.write(json, false);
            json.endArray().name("spent").value(true);
            send();
            Runtime.getRuntime().halt(1);
        } else if (current == execution) {
            Guard.note("it blocks, or leaves a thread running");
            thread.interrupt();
        }
    }

    private void begin() throws IOException {
        StringBuilder text = new StringBuilder(1 << 15).append('\n').append(setup.token());
        reply = text;
        // A StringWriter takes a lock for each character.
        json = new JsonWriter(new java.io.Writer() {
            @Override
            public void write(int letter) {
                text.append((char) letter);
            }

            @Override
            public void write(String letters, int from, int length) {
                text.append(letters, from, from + length);
            }

            @Override
            public void write(char[] letters, int from, int length) {
                text.append(letters, from, length);
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        }).beginObject();
    }

    private void send() throws IOException {
        json.endObject();
        out.write(reply.append('\n').toString().getBytes(StandardCharsets.UTF_8));
    }
}
