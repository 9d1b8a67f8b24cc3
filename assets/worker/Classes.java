package testloom.worker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import testloom.worker.Protocol.Setup;

/** The project's class files: those in folders, and those in the jar that holds a search's subject. */
final class Classes {
    record File(Path folder, byte[] bytes, boolean isTest) {}

    private record Header(boolean isConcrete, boolean isInner, List<String> parents) {}

    private final List<Path> main;
    private final List<Path> tests;
    private final List<Path> folders;
    private final Map<String, Optional<File>> found = new ConcurrentHashMap<>();
    private final List<String> libraries;
    private final Map<String, Optional<Path>> jars = new HashMap<>();
    private Map<String, Header> headers;

    Classes(Setup setup) {
        main = folders(setup.classes());
        tests = new ArrayList<>(folders(setup.testClasses()));
        libraries = setup.libraries();
        folders = new ArrayList<>(Stream.of(tests, main, folders(libraries)).flatMap(List::stream).toList());
    }

    /** Takes the folder or the jar that has this class for production code, if there is one. */
    boolean include(String name) {
        Optional<Path> root = rootOf(name);
        if (root.isPresent() && (tests.remove(root.get()) || !folders.contains(root.get()) && folders.add(root.get()))) {
            found.clear();
        }
        return root.isPresent();
    }

    private Optional<Path> rootOf(String name) {
        Stream<Path> inJars = libraries.stream().flatMap(jar -> jars.computeIfAbsent(jar, Classes::open).stream());
        return Stream.concat(folders.stream(), inJars)
                .filter(root -> Files.isRegularFile(root.resolve(name.replace('.', '/') + ".class")))
                .findFirst();
    }

    private static Optional<Path> open(String jar) {
        try {
            return Optional.of(FileSystems.newFileSystem(Path.of(jar)).getPath("/"));
        } catch (IOException | ProviderNotFoundException noJar) {
            return Optional.empty();
        }
    }

    /** The folders of production code, and the jar that has this class. */
    List<Path> rootsAround(String name) {
        return Stream.concat(folders.stream(), rootOf(name).stream()).filter(it -> !tests.contains(it)).toList();
    }

    static Stream<byte[]> filesIn(Path root) {
        return list(root).stream().map(Classes::read);
    }

    /** The version of Java that a class file needs. */
    static int javaVersion(byte[] file) {
        return ByteBuffer.wrap(file).getShort(6) - 44;
    }

    private static List<Path> folders(List<String> entries) {
        return entries.stream().map(Path::of).filter(Files::isDirectory).toList();
    }

    Optional<File> find(String name) {
        return found.computeIfAbsent(name, absent -> {
            String file = name.replace('.', '/') + ".class";
            return folders.stream()
                    .filter(folder -> Files.isRegularFile(folder.resolve(file)))
                    .findFirst()
                    .map(folder -> new File(folder, read(folder.resolve(file)), tests.contains(folder)));
        });
    }

    boolean has(String name) {
        return find(name).isPresent();
    }

    String binaryName(String dotted) {
        return binaryName(dotted, this::has);
    }

    /** {@code a.B$C} for {@code a.B.C}. A name that fits no class stays as it is. */
    static String binaryName(String dotted, Predicate<String> exists) {
        StringBuilder name = new StringBuilder(dotted);
        while (!exists.test(name.toString())) {
            int dot = name.lastIndexOf(".");
            if (dot < 0) {
                return dotted;
            }
            name.setCharAt(dot, '$');
        }
        return name.toString();
    }

    /** The class files of the module's own production code. */
    List<byte[]> production() {
        return main.stream().flatMap(Classes::filesIn).toList();
    }

    /** The class files of a class and of those nested in it. */
    List<byte[]> family(String name) {
        Path own = find(name).orElseThrow().folder().resolve(name.replace('.', '/') + ".class");
        String nested = name.substring(name.lastIndexOf('.') + 1) + "$";
        return list(own.getParent(), 1).stream()
                .filter(file -> file.equals(own) || file.getFileName().toString().startsWith(nested))
                .map(Classes::read)
                .toList();
    }

    private Stream<String> concreteTests() {
        return headers().keySet().stream().filter(name -> headers().get(name).isConcrete());
    }

    /** The classes that JUnit can be given. It finds an inner class through the one around it. */
    List<String> standAlone() {
        return concreteTests().filter(name -> !headers().get(name).isInner()).toList();
    }

    List<String> concreteHeirs(String ancestor) {
        return concreteTests().filter(name -> descends(name, ancestor)).toList();
    }

    private boolean descends(String name, String ancestor) {
        Header header = headers().get(name);
        return name.equals(ancestor) || header != null && header.parents().stream().anyMatch(it -> descends(it, ancestor));
    }

    private synchronized Map<String, Header> headers() {
        if (headers == null) {
            headers = new TreeMap<>();
            for (Path file : tests.stream().flatMap(folder -> list(folder).stream()).toList()) {
                ClassReader reader = new ClassReader(read(file));
                List<String> parents = new ArrayList<>(Arrays.asList(reader.getInterfaces()));
                parents.add(String.valueOf(reader.getSuperName()));
                parents.replaceAll(parent -> parent.replace('/', '.'));
                String name = reader.getClassName().replace('/', '.');
                // Resources may hold class files, out of their packages' folders.
                if (file.endsWith(reader.getClassName() + ".class") && has(name) && !name.matches(".*(\\$\\d|-).*")) {
                    ClassNode node = new ClassNode();
                    reader.accept(node, ClassReader.SKIP_CODE);
                    boolean isInner = node.innerClasses.stream()
                            .anyMatch(it -> it.name.equals(node.name) && (it.access & Opcodes.ACC_STATIC) == 0);
                    headers.put(name, new Header((node.access & Opcodes.ACC_ABSTRACT) == 0, isInner, parents));
                }
            }
        }
        return headers;
    }

    private static List<Path> list(Path folder) {
        return list(folder, Integer.MAX_VALUE);
    }

    private static List<Path> list(Path folder, int depth) {
        try (Stream<Path> files = Files.walk(folder, depth)) {
            return files.filter(file -> file.toString().endsWith(".class") && Files.isRegularFile(file))
                    .filter(file -> !file.startsWith(folder.resolve("META-INF")))
                    .toList();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
