package testloom.worker;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import testloom.worker.Protocol.Observation;

/** What instrumented classes and rewritten tests call. */
public final class Hooks {
    static final String NAME = "testloom/worker/Hooks";
    private static final Pattern GETTER = Pattern.compile("(get|is|has)[A-Z].*|size|length|count|toString");
    private static final int LONGEST_TEXT = 200;
    private static final List<Observation> OBSERVED = new CopyOnWriteArrayList<>();

    /** Where JaCoCo's probes are kept. */
    public static volatile Object probes;

    static volatile boolean stopping;

    private Hooks() {}

    static void begin() {
        stopping = false;
        OBSERVED.clear();
    }

    static List<Observation> observations() {
        return List.copyOf(OBSERVED);
    }

    public static void tick() {
        if (stopping) {
            throw new Error("the mutant took too long");
        }
    }

    /** Stands for an assertion that always fails. */
    public static <T> T fail() {
        throw new AssertionError("the place of the assertion was reached");
    }

    /** Stands for no assertion. */
    public static <T> T pass() {
        return null;
    }

    /** Notes a value that a literal can spell, or else those of its getters. */
    public static void observe(int subject, Object value) {
        if (note(subject, "", value)) {
            return;
        }
        Method[] methods = value.getClass().getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            try {
                if (isGetter(method)) {
                    note(subject, method.getName(), callable(method, value).invoke(value));
                }
            } catch (ReflectiveOperationException unreadable) {
                continue;
            }
        }
    }

    private static boolean isGetter(Method method) {
        Class<?> owner = method.getDeclaringClass();
        boolean isNamedSo = GETTER.matcher(method.getName()).matches() && !method.getName().startsWith("getAnd")
                || Arrays.stream(owner.getDeclaredFields()).map(Field::getName).anyMatch(method.getName()::equals);
        return isNamedSo && owner != Object.class && method.getParameterCount() == 0 && !method.isBridge()
                && method.getReturnType() != void.class && !Modifier.isStatic(method.getModifiers());
    }

    /** The JDK's hidden classes can be called only through their interfaces. */
    private static Method callable(Method method, Object value) throws NoSuchMethodException {
        if (method.trySetAccessible()) {
            return method;
        }
        return (value instanceof java.util.Map ? java.util.Map.class : java.util.Collection.class).getMethod(method.getName());
    }

    private static boolean note(int subject, String accessor, Object value) {
        String kind = value == null ? "null" : value instanceof Enum ? "enum" : value.getClass().getName();
        if (!kind.matches("null|enum|java\\.lang\\.(Boolean|Byte|Short|Integer|Long|Float|Double|Character|String)")) {
            return false;
        }
        String text = value instanceof Enum<?> constant
                ? constant.getDeclaringClass().getCanonicalName() + "." + constant.name()
                : String.valueOf(value);
        if (text.length() <= LONGEST_TEXT) {
            OBSERVED.add(new Observation(subject, accessor, kind.replace("java.lang.", ""), text));
        }
        return true;
    }
}
