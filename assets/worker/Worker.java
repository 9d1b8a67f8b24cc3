package testloom.worker;

import com.google.gson.Gson;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import testloom.worker.Protocol.Job;
import testloom.worker.Protocol.Reply;
import testloom.worker.Protocol.Request;
import testloom.worker.Protocol.Selector;
import testloom.worker.Protocol.Setup;
import testloom.worker.Protocol.Source;

/** Answers testloom's requests, one at a time, until its input ends. */
public final class Worker {
    private static final Gson JSON = new Gson();
    private static final Job WARM_UP = new Job(
            List.of(new Source("WarmUp.java", "class WarmUp { @org.junit.jupiter.api.Test void runs() {} }")),
            false, List.of(new Selector("WarmUp", "runs")), false, false, null, null, null, null, null);

    private final OutputStream out = new FileOutputStream(FileDescriptor.out);
    private final AtomicLong printed = new AtomicLong();
    private final Setup setup;
    private final Classes classes;
    private final Coverage coverage;
    private final Mutants mutants;
    private final Jobs jobs;
    private final Describer describer;

    private Worker(Setup setup) throws IOException, ReflectiveOperationException {
        this.setup = setup;
        classes = new Classes(setup);
        coverage = new Coverage(classes);
        Loaders loaders = new Loaders(setup);
        mutants = new Mutants(classes, loaders.fresh(Map.of(), classes, coverage));
        Compiler pinned = new Compiler(setup, setup.bridge());
        jobs = new Jobs(setup, classes, loaders, coverage, mutants, pinned);
        describer = new Describer(classes, pinned);
    }

    public static void main(String[] arguments) {
        try {
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
            Worker worker = new Worker(JSON.fromJson(in.readLine(), Setup.class));
            worker.send(worker.answer(new Request(WARM_UP, null, null, null, null, null)));
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                worker.send(worker.answer(JSON.fromJson(line, Request.class)));
            }
        } catch (IOException | ReflectiveOperationException | RuntimeException | Error failure) {
            failure.printStackTrace(new PrintStream(new FileOutputStream(FileDescriptor.err)));
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }

    private Reply answer(Request request) {
        Reply reply = new Reply();
        try {
            if (request.run() != null) {
                silence();
                jobs.run(request.run(), reply);
            } else if (request.mutants() != null) {
                reply.mutants = mutants.list(request.mutants());
            } else if (request.report() != null) {
                reply.covered = coverage.report(request.report());
            } else if (request.describe() != null) {
                reply.answer = describer.describe(request.describe());
            } else if (request.read() != null) {
                reply.answer = describer.read(request.read());
            } else {
                reply.classes = classes.standAlone();
            }
        } catch (OutOfMemoryError full) {
            reply.crash = "it ran out of memory";
        } catch (IOException | InterruptedException | RuntimeException failure) {
            reply.error = failure.toString();
        }
        return reply;
    }

    /** Gives a job nothing to read, and counts what it prints. */
    private void silence() {
        printed.set(0);
        PrintStream counted = new PrintStream(new OutputStream() {
            @Override
            public void write(int one) throws IOException {
                write(new byte[1], 0, 1);
            }

            @Override
            public void write(byte[] bytes, int from, int length) throws IOException {
                if (printed.addAndGet(length) > setup.outputLimit()) {
                    Reply reply = new Reply();
                    reply.crash = "it printed more than " + (setup.outputLimit() >> 20) + " MiB";
                    send(reply);
                    Runtime.getRuntime().halt(1);
                }
            }
        });
        System.setIn(InputStream.nullInputStream());
        System.setOut(counted);
        System.setErr(counted);
    }

    private synchronized void send(Reply reply) throws IOException {
        out.write(("\n" + setup.token() + JSON.toJson(reply) + "\n").getBytes(StandardCharsets.UTF_8));
    }
}
