package testloom.worker;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * The last comparisons that any class made. A branch on what a call returned has no distance of its own, so it takes
 * that of the nearest comparison which failed during the call.
 */
public final class Comparisons {
    /** What a test had, and what would have matched. With {@code isPattern}, the second is a regular expression. */
    record Operands(Object had, Object wanted, boolean isPattern) {}

    private static final int EQUAL = 0;
    private static final int START = 1;
    private static final int END = 2;
    private static final int INSIDE = 3;
    private static final int MATCH = 4;
    private static final int PATTERN = 5;
    private static final int MEMBER = 6;
    private static final int INTEGERS = 7;
    private static final int LETTER = 8;
    /** What a missing letter costs, which is more than any wrong one. */
    private static final int GAP = 128;
    private static final int LONGEST_TEXT = 400;
    private static final int MOST_MEMBERS = 200;
    private static final int KEPT = 256;
    private static final int[] KINDS = new int[KEPT];
    private static final Object[] FIRST = new Object[KEPT];
    private static final Object[] SECOND = new Object[KEPT];
    private static final int[] LEFT = new int[KEPT];
    private static final int[] RIGHT = new int[KEPT];

    static int count;
    /** Chooses among comparisons, in the same way in each run of a search. */
    private static int dice;

    private Comparisons() {}

    /** For a call that takes two objects and compares them, and otherwise -1. */
    static int kindOf(String owner, String name, String type, boolean isStatic) {
        if (!owner.startsWith("java/") || !type.matches(isStatic ? "\\((\\[?L[^;]+;){2}\\).*" : "\\(L[^;]+;\\).*")) {
            return -1;
        }
        boolean isText = owner.equals("java/lang/String");
        return switch (name) {
            case "equals", "equalsIgnoreCase", "contentEquals", "compareTo", "compareToIgnoreCase" -> EQUAL;
            case "startsWith" -> START;
            case "endsWith" -> END;
            case "contains", "indexOf", "lastIndexOf" -> isText ? INSIDE : MEMBER;
            case "containsKey", "get", "binarySearch" -> MEMBER;
            case "matches" -> isText ? MATCH : PATTERN;
            case "matcher" -> PATTERN;
            default -> -1;
        };
    }

    public static void objects(Object first, Object second, int kind) {
        if (second instanceof String && first != null) {
            int at = count++ & KEPT - 1;
            KINDS[at] = kind;
            FIRST[at] = first;
            SECOND[at] = second;
        }
    }

    public static void integers(int left, int right) {
        if (left != right) {
            int at = count++ & KEPT - 1;
            KINDS[at] = INTEGERS;
            LEFT[at] = left;
            RIGHT[at] = right;
        }
    }

    public static void letter(String text, int letter) {
        int at = count++ & KEPT - 1;
        KINDS[at] = LETTER;
        FIRST[at] = text;
        LEFT[at] = letter;
    }

    public static boolean startsWith(String text, String start, int from) {
        return regionMatches(text, false, from, start, 0, start.length());
    }

    public static boolean regionMatches(String text, int from, String other, int otherFrom, int length) {
        return regionMatches(text, false, from, other, otherFrom, length);
    }

    public static boolean regionMatches(String text, boolean anyCase, int from, String other, int otherFrom, int length) {
        boolean matches = text.regionMatches(anyCase, from, other, otherFrom, length);
        if (!matches) {
            objects(part(text, from, length), part(other, otherFrom, length), EQUAL);
        }
        return matches;
    }

    private static String part(String text, int from, int length) {
        int start = Math.max(Math.min(from, text.length()), 0);
        return text.substring(start, start + Math.max(Math.min(length, text.length() - start), 0));
    }

    static void restart(int seed) {
        count = 0;
        dice = seed;
    }

    static int roll(int sides) {
        dice = dice * 1_103_515_245 + 12_345;
        return (dice >>> 8) % sides;
    }

    /** The oldest that is still kept, or {@code from} if that is later. */
    static int oldest(int from, int most) {
        return Math.max(from, count - Math.min(most, KEPT));
    }

    /** Zero for one that matched, or of which nothing is known. */
    static long distance(int number) {
        int at = number & KEPT - 1;
        if (KINDS[at] == INTEGERS) {
            return Math.min(Math.abs((long) LEFT[at] - RIGHT[at]), GAP);
        }
        if (KINDS[at] == LETTER) {
            return FIRST[at] instanceof String text && text.indexOf(LEFT[at]) < 0 ? GAP : 0;
        }
        if (KINDS[at] > INSIDE || !(FIRST[at] instanceof String first) || !(SECOND[at] instanceof String second)) {
            return KINDS[at] > INSIDE ? 8 * GAP : 0;
        }
        int spare = first.length() - second.length();
        return switch (KINDS[at]) {
            case EQUAL -> distance(first, second);
            case START -> distance(first, 0, second);
            case END -> distance(first, Math.max(spare, 0), second);
            default -> {
                long least = distance(first, 0, second);
                for (int from = 1; from <= Math.min(spare, 32); from++) {
                    least = Math.min(least, distance(first, from, second));
                }
                yield least;
            }
        };
    }

    static long distance(String first, String second) {
        return distance(first, 0, second) + (long) GAP * Math.max(first.length() - second.length(), 0);
    }

    private static long distance(String text, int from, String part) {
        int shared = Math.min(Math.min(text.length() - from, part.length()), LONGEST_TEXT);
        long sum = (long) GAP * (part.length() - shared);
        for (int at = 0; at < shared; at++) {
            int apart = Math.abs(text.charAt(from + at) - part.charAt(at));
            sum += apart == 0 ? 0 : GAP / 2 + Math.min(apart, GAP / 2 - 1);
        }
        return sum;
    }

    /** Null if it has none that a test could use. */
    static Operands operands(int number) {
        int at = number & KEPT - 1;
        Object first = FIRST[at];
        Operands found = switch (KINDS[at]) {
            case INTEGERS -> new Operands(LEFT[at], RIGHT[at], false);
            // The text is the input, or else a list of the letters that are allowed.
            case LETTER -> first instanceof String text && !text.isEmpty() && roll(2) == 0
                    ? new Operands(LEFT[at], (int) text.charAt(roll(text.length())), false)
                    : new Operands("", String.valueOf((char) LEFT[at]), false);
            case MATCH -> new Operands(first, SECOND[at], true);
            case PATTERN -> new Operands(SECOND[at], first instanceof Pattern it ? it.pattern() : first, true);
            case MEMBER -> new Operands(SECOND[at], member(first), false);
            case EQUAL -> new Operands(first, SECOND[at], false);
            default -> first instanceof String text && SECOND[at] instanceof String part
                    ? new Operands(text, KINDS[at] == START || KINDS[at] == INSIDE && roll(2) == 0 ? part + text : text + part, false)
                    : null;
        };
        return found != null && isUsable(found.had(), false) && isUsable(found.wanted(), found.isPattern()) ? found : null;
    }

    static boolean isUsable(Object operand, boolean isPattern) {
        return operand instanceof Number || operand instanceof String text && text.length() <= (isPattern ? 4 : 1) * LONGEST_TEXT;
    }

    /** Only the JDK's collections are looked into, since a project's would run its code. */
    private static Object member(Object container) {
        if (container instanceof Object[] array) {
            return array.length == 0 ? null : array[roll(array.length)];
        }
        if (container == null || container.getClass().getClassLoader() != null) {
            return null;
        }
        try {
            Collection<?> all = container instanceof Map<?, ?> map ? map.keySet()
                    : container instanceof Collection<?> it ? it : List.of();
            // The order of some collections differs from one JVM to the next, and that of hashes does not.
            int salt = roll(1 << 20);
            return all.size() > MOST_MEMBERS ? all.stream().skip(salt % all.size()).findFirst().orElse(null)
                    : all.stream().filter(String.class::isInstance)
                            .min(java.util.Comparator.comparingInt(it -> (it.hashCode() ^ salt) * 0x9E3779B9)).orElse(null);
        } catch (RuntimeException changed) {
            return null;
        }
    }
}
