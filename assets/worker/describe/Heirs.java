package testloom.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;

/** Finds the classes that extend or implement a type, in the project and in the library that declares the type. */
final class Heirs {
    private final Classes classes;
    private final Map<String, Set<String>> children = new HashMap<>();
    private final Set<java.nio.file.Path> read = new LinkedHashSet<>();

    Heirs(Classes classes) {
        this.classes = classes;
    }

    /** By their binary names, the nearest first. */
    List<String> of(String ancestor) {
        classes.rootsAround(ancestor).stream().filter(read::add).flatMap(Classes::filesIn).forEach(this::note);
        Set<String> found = new LinkedHashSet<>();
        for (Deque<String> open = new ArrayDeque<>(List.of(ancestor)); !open.isEmpty();) {
            children.getOrDefault(open.remove(), Set.of()).stream().filter(found::add).forEach(open::add);
        }
        return List.copyOf(found);
    }

    private void note(byte[] file) {
        try {
            ClassReader reader = new ClassReader(file);
            List<String> parents = new ArrayList<>(List.of(reader.getInterfaces()));
            parents.add(String.valueOf(reader.getSuperName()));
            for (String parent : parents) {
                children.computeIfAbsent(parent.replace('/', '.'), absent -> new TreeSet<>())
                        .add(reader.getClassName().replace('/', '.'));
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            // It is no heir that a test could use.
        }
    }
}
