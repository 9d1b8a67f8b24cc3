package testloom.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import testloom.guard.Guard;

/** Puts back what a test changed in static fields and in the objects that they hold, so that no test sees another. */
public final class Statics {
    /** Something that can change. Its path names the fields that lead to it, and is null for a cache. */
    private record Cell(String path, BooleanSupplier restore) {}

    private static final class Root {
        String owner;
        String name;
        List<Cell> cells;
        int lastTest = -1;
    }

    private static final int DEPTH = 4;
    private static final int MOST_CELLS = 100;
    /** A larger collection is compared only by its size, and a larger array not at all. */
    private static final int MOST_ITEMS = 64;
    private static final Map<String, Integer> NUMBERS = new HashMap<>();
    private static final List<Root> TOUCHED = new ArrayList<>();

    static ClassLoader loader;
    private static Root[] roots = new Root[64];
    private static int test;

    private Statics() {}

    static synchronized int number(String owner, String name) {
        return NUMBERS.computeIfAbsent(owner + "." + name, absent -> {
            roots = NUMBERS.size() < roots.length ? roots : Arrays.copyOf(roots, 2 * roots.length);
            Root root = new Root();
            root.owner = owner.replace('/', '.');
            root.name = name;
            roots[NUMBERS.size()] = root;
            return NUMBERS.size();
        });
    }

    /** The field is about to be written, or has just been read. */
    public static void touch(int number) {
        if (roots[number].lastTest != test && Guard.initialising == 0) {
            first(roots[number]);
        }
    }

    private static synchronized void first(Root root) {
        root.lastTest = test;
        if (root.cells == null) {
            root.cells = new ArrayList<>();
            try {
                Field field = find(Class.forName(root.owner, true, loader), root.name);
                if (field != null) {
                    note(field, null, "", 0, root.cells, Collections.newSetFromMap(new IdentityHashMap<>()));
                }
            } catch (ReflectiveOperationException | NoClassDefFoundError | RuntimeException unreadable) {
                // What was noted before it is still put back.
            }
        }
        TOUCHED.add(root);
    }

    private static Field find(Class<?> type, String name) {
        return Stream.concat(Stream.of(type.getDeclaredFields()).filter(it -> it.getName().equals(name)),
                Stream.concat(Stream.ofNullable(type.getSuperclass()), Stream.of(type.getInterfaces())).map(it -> find(it, name)))
                .filter(Objects::nonNull).findFirst().orElse(null);
    }

    private static void note(Field field, Object owner, String before, int depth, List<Cell> cells, Set<Object> seen)
            throws IllegalAccessException {
        if (cells.size() >= MOST_CELLS || !field.trySetAccessible()) {
            return;
        }
        String path = before == null || Modifier.isTransient(field.getModifiers()) ? null
                : (before + " " + field.getDeclaringClass().getName() + "#" + field.getName()).strip();
        Object value = field.get(owner);
        if (!Modifier.isFinal(field.getModifiers())) {
            cells.add(new Cell(path, () -> restore(field, owner, value)));
        }
        if (value == null || field.getType().isPrimitive() || !seen.add(value)) {
            return;
        }
        if (value.getClass().isArray() || value.getClass().getClassLoader() != loader) {
            Stream.ofNullable(contents(value)).forEach(restore -> cells.add(new Cell(path, restore)));
            return;
        }
        for (Class<?> type = value.getClass(); depth < DEPTH && type.getClassLoader() == loader; type = type.getSuperclass()) {
            for (Field inner : type.getDeclaredFields()) {
                if (!Modifier.isStatic(inner.getModifiers())) {
                    note(inner, value, path, depth + 1, cells, seen);
                }
            }
        }
    }

    private static boolean restore(Field field, Object owner, Object value) {
        try {
            Object now = field.get(owner);
            if (now == value || field.getType().isPrimitive() && now.equals(value)) {
                return false;
            }
            field.set(owner, value);
            return true;
        } catch (IllegalAccessException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** What puts back the contents of an array or of one of the JDK's containers, and says whether they had changed. */
    @SuppressWarnings("unchecked")
    private static BooleanSupplier contents(Object value) {
        if (value.getClass().getName().matches(".*(Immutable|Unmodifiable|Empty|Singleton).*")) {
            return null;
        } else if (value instanceof Collection<?>) {
            Collection<Object> live = (Collection<Object>) value;
            Object[] old = live.toArray();
            return when(() -> live.size() != old.length || old.length <= MOST_ITEMS && !areSame(live.toArray(), old), () -> {
                live.clear();
                live.addAll(Arrays.asList(old));
            });
        } else if (value instanceof Map<?, ?>) {
            Map<Object, Object> live = (Map<Object, Object>) value;
            Map<Object, Object> old = new LinkedHashMap<>(live);
            Object[] keys = live.keySet().toArray();
            Object[] values = live.values().toArray();
            BooleanSupplier isSame = () -> areSame(live.keySet().toArray(), keys) && areSame(live.values().toArray(), values);
            return when(() -> live.size() != old.size() || old.size() <= MOST_ITEMS && !isSame.getAsBoolean(), () -> {
                live.clear();
                live.putAll(old);
            });
        } else if (value instanceof AtomicInteger live) {
            int old = live.get();
            return () -> live.getAndSet(old) != old;
        } else if (value instanceof AtomicLong live) {
            long old = live.get();
            return () -> live.getAndSet(old) != old;
        } else if (value.getClass().isArray() && Array.getLength(value) <= MOST_ITEMS) {
            int length = Array.getLength(value);
            Object old = Array.newInstance(value.getClass().getComponentType(), length);
            System.arraycopy(value, 0, old, 0, length);
            return when(() -> value instanceof Object[] items ? !areSame(items, (Object[]) old) : !Objects.deepEquals(value, old),
                    () -> System.arraycopy(old, 0, value, 0, length));
        }
        return null;
    }

    private static boolean areSame(Object[] some, Object[] others) {
        int at = 0;
        while (at < some.length && some[at] == others[at]) {
            at++;
        }
        return at == some.length;
    }

    private static BooleanSupplier when(BooleanSupplier changed, Runnable restore) {
        return () -> {
            boolean has = changed.getAsBoolean();
            if (has) {
                restore.run();
            }
            return has;
        };
    }

    /** Ends a test, and gives the paths of what it had changed. */
    static synchronized List<String> restore() {
        List<String> changed = new ArrayList<>();
        for (int at = 0; at < TOUCHED.size(); at++) {
            for (Cell cell : TOUCHED.get(at).cells) {
                if (cell.restore().getAsBoolean() && cell.path() != null) {
                    changed.add(cell.path());
                }
            }
        }
        TOUCHED.clear();
        test++;
        return changed;
    }
}
