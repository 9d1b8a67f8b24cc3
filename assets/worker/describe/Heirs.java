package testloom.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Finds the classes that extend, implement or make a type, in the project and in the library that declares it. */
final class Heirs {
    private final Classes classes;
    private final Map<String, Set<String>> children = new HashMap<>();
    /** For each type, the classes with public static methods that return it, and how many each has. */
    private final Map<String, Map<String, Integer>> factories = new HashMap<>();
    private final Set<java.nio.file.Path> read = new LinkedHashSet<>();

    Heirs(Classes classes) {
        this.classes = classes;
    }

    /** By their binary names, the nearest first. */
    List<String> of(String ancestor) {
        readAround(ancestor);
        Set<String> found = new LinkedHashSet<>();
        for (Deque<String> open = new ArrayDeque<>(List.of(ancestor)); !open.isEmpty();) {
            children.getOrDefault(open.remove(), Set.of()).stream().filter(found::add).forEach(open::add);
        }
        return List.copyOf(found);
    }

    /** By their binary names, first the one with the most ways to make it. */
    List<String> factoriesOf(String type) {
        readAround(type);
        return factories.getOrDefault(type, Map.of()).entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue().reversed()).map(Map.Entry::getKey).toList();
    }

    private void readAround(String type) {
        classes.rootsAround(type).stream().filter(read::add).flatMap(Classes::filesIn).forEach(this::note);
    }

    private void note(byte[] file) {
        try {
            ClassReader reader = new ClassReader(file);
            String owner = reader.getClassName().replace('/', '.');
            reader.accept(new ClassVisitor(Opcodes.ASM9) {
                @Override
                public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                    String made = Type.getReturnType(type).getClassName();
                    if ((access & Opcodes.ACC_STATIC) != 0 && (access & Opcodes.ACC_PUBLIC) != 0 && !made.equals(owner)) {
                        factories.computeIfAbsent(made, absent -> new TreeMap<>()).merge(owner, 1, Integer::sum);
                    }
                    return null;
                }
            }, ClassReader.SKIP_CODE);
            List<String> parents = new ArrayList<>(List.of(reader.getInterfaces()));
            parents.add(String.valueOf(reader.getSuperName()));
            for (String parent : parents) {
                children.computeIfAbsent(parent.replace('/', '.'), absent -> new TreeSet<>()).add(owner);
            }
        } catch (IllegalArgumentException | IndexOutOfBoundsException unreadable) {
            // It is no heir that a test could use.
        }
    }
}
