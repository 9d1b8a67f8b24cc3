package testloom.worker;

import java.util.List;
import java.util.function.Function;

/** What testloom and its worker say to each other, as lines of JSON. The other side is runner/protocol.rs. */
public final class Protocol {
    private Protocol() {}

    /** The first line. Each reply begins with the token, which tells it from whatever a test prints. */
    record Setup(
            String token,
            String root,
            List<String> classes,
            List<String> testClasses,
            List<String> libraries,
            List<String> replaced,
            List<String> bridge,
            long outputLimit) {}

    /** Exactly one of these is given. */
    record Request(Job run, Focus mutants, Object classes, List<Probes> report, String describe, Describer.Draft read) {}

    /** With {@code keep}, the classes, threads and files of the job before stay. */
    record Job(
            List<Source> sources,
            boolean asBuilt,
            List<Selector> tests,
            boolean keep,
            boolean probes,
            String subject,
            Focus focus,
            Integer mutant,
            Long patience,
            Long shuffle) {}

    record Source(String path, String text) {}

    /** A class, or one method of it. */
    record Selector(String className, String method) {}

    /** A method, told from its overloads by its lines. With no name, it is all the code in those lines. */
    record Focus(String className, String method, int firstLine, int lastLine) {}

    /** Each bit is a character, 0 or 1. */
    record Probes(String id, String name, String bits) {}

    /** Each is the missed and the covered. */
    record Counters(int[] instructions, int[] branches, int[] lines, int[] methods) {}

    /** A line is its number, and its missed and covered instructions and branches. */
    record Covered(String path, Counters counters, List<int[]> lines) {}

    record Mutant(int line, String description) {}

    record Diagnostic(long line, String message) {}

    record Observation(int subject, String accessor, String kind, String text) {}

    /** The status is passed, failed or skipped. */
    public record Result(String name, String status, String message, double seconds) {}

    /** A class that is loaded, with the name of one of its methods or with null. */
    public record Target(Class<?> type, String method) {}

    /** What runs JUnit, from inside the class loader that has it. */
    public interface Launching extends Function<List<Target>, List<Result>> {}

    static final class Reply {
        List<Diagnostic> diagnostics;
        List<Result> results;
        List<Observation> observations;
        List<Probes> probes;
        List<Covered> covered;
        List<Mutant> mutants;
        List<String> classes;
        /** To a search. */
        Object answer;
        /** Why the job came to no end. */
        String crash;
        /** A fault of the worker's own. */
        String error;
        /** The job left something behind, so the process should be replaced. */
        boolean spent;
    }
}
