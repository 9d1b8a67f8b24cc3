package testloom.worker;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Set;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.stream.Stream;

/** What a test can change outside its own classes: files, the JVM's defaults, and threads. */
final class Surroundings {
    private static final Set<String> OUTPUT_FOLDERS = Set.of("target", "build");
    private static final int GRACE_MILLISECONDS = 100;
    /** Loaded classes beyond those of a warm worker, from which it is worth looking for some that cannot be freed. */
    private static final int SPARE_CLASSES = 4000;

    private final Path root;
    private final Path work = Path.of("").toAbsolutePath();
    private final Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
    private final Locale locale = Locale.getDefault();
    private final TimeZone zone = TimeZone.getDefault();
    private final Properties properties = (Properties) System.getProperties().clone();
    private Set<Thread> threads = Set.of();
    private int warmClasses;

    Surroundings(Path root) {
        this.root = root;
    }

    void reset() throws IOException {
        System.setProperties((Properties) properties.clone());
        Locale.setDefault(locale);
        TimeZone.setDefault(zone);
        Thread.setDefaultUncaughtExceptionHandler(null);
        empty(work);
        empty(temporary);
        mirror(root, work);
        threads = Thread.getAllStackTraces().keySet();
    }

    /** A test that starts a process leaves a thread too, which waits for it. */
    boolean areSpoilt() throws InterruptedException {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            boolean isPooled = thread instanceof ForkJoinWorkerThread it && it.getPool() == ForkJoinPool.commonPool();
            if (!threads.contains(thread) && !isPooled) {
                thread.join(GRACE_MILLISECONDS);
                if (thread.isAlive()) {
                    return true;
                }
            }
        }
        return !ForkJoinPool.commonPool().isQuiescent() || leaks();
    }

    /** Whether something holds on to the classes or the memory of earlier jobs. */
    private boolean leaks() {
        warmClasses = warmClasses == 0 ? loadedClasses() : warmClasses;
        Runtime runtime = Runtime.getRuntime();
        if (loadedClasses() < warmClasses + SPARE_CLASSES && runtime.totalMemory() < runtime.maxMemory() / 2) {
            return false;
        }
        System.gc();
        boolean isFull = runtime.totalMemory() - runtime.freeMemory() > runtime.maxMemory() / 4;
        return isFull || loadedClasses() > warmClasses + 2 * SPARE_CLASSES;
    }

    private static int loadedClasses() {
        return ManagementFactory.getClassLoadingMXBean().getLoadedClassCount();
    }

    private static void empty(Path folder) throws IOException {
        try (Stream<Path> all = Files.walk(folder)) {
            for (Path path : all.skip(1).sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    /** Tests read files of their module by relative paths, and write beside them or in the build's output. */
    private void mirror(Path from, Path to) throws IOException {
        List<Path> entries;
        try (Stream<Path> listed = Files.list(from)) {
            entries = listed.toList();
        }
        for (Path entry : entries) {
            Path copy = to.resolve(entry.getFileName());
            if (from.equals(root) && OUTPUT_FOLDERS.contains(entry.getFileName().toString()) && Files.isDirectory(entry)) {
                mirror(entry, Files.createDirectory(copy));
            } else if (java.io.File.separatorChar == '/') {
                Files.createSymbolicLink(copy, entry);
            }
        }
    }
}
