package testloom.worker;

import java.lang.reflect.Array;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.IntStream;

/** A value, as far as an assertion can spell it. The kind is null, object, enum, array, or the shape of a literal. */
record Seen(String kind, String text, List<Seen> items) {
    private static final int LONGEST_TEXT = 200;
    private static final int MOST_ITEMS = 16;

    static Seen of(Object value) {
        if (value == null) {
            return new Seen("null", "", List.of());
        }
        if (value instanceof Enum<?> constant) {
            return new Seen("enum", constant.getDeclaringClass().getName() + " " + constant.name(), List.of());
        }
        if (value.getClass().isArray() && !value.getClass().getComponentType().isArray() && Array.getLength(value) <= MOST_ITEMS) {
            boolean isFlat = value.getClass().getComponentType().isPrimitive() || value instanceof String[];
            if (isFlat) {
                return new Seen("array", "", IntStream.range(0, Array.getLength(value)).mapToObj(at -> of(Array.get(value, at))).toList());
            }
        }
        String shape = Catalogue.shapeOf(value.getClass().getName());
        String text = shape.equals("object") ? "" : value instanceof Character letter ? String.valueOf((int) letter) : value.toString();
        boolean isWhole = text.length() <= LONGEST_TEXT && text.codePoints().noneMatch(it -> Character.getType(it) == Character.SURROGATE);
        return isWhole ? new Seen(shape, text, List.of()) : new Seen("object", "", List.of());
    }

    /** The start of an exception's message, unless the JVM or the JDK wrote that. */
    static Seen message(Throwable failure) {
        try {
            StackTraceElement[] frames = failure.getStackTrace();
            String text = failure.getMessage();
            boolean isOwn = frames.length > 0 && frames[0].getModuleName() == null && text != null
                    && !failure.getClass().getName().matches("java\\.lang\\.(NullP|Array|Negative|ClassCast).*");
            return of(isOwn ? text.substring(0, Math.min(text.length(), LONGEST_TEXT)) : null);
        } catch (RuntimeException | Error unwilling) {
            return of(null);
        }
    }

    /** The binary name of the nearest class of an exception that a test in the package can name. */
    static String nameable(Class<?> type, String home) {
        for (Class<?> it = type; it != null; it = it.getEnclosingClass()) {
            boolean isOpen = Modifier.isPublic(it.getModifiers()) && it.getModule().isExported(it.getPackageName())
                    || it.getPackageName().equals(home) && !Modifier.isPrivate(it.getModifiers());
            if (!isOpen || it.getCanonicalName() == null) {
                return nameable(type.getSuperclass(), home);
            }
        }
        return type.getName();
    }
}
