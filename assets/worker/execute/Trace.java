package testloom.worker;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import testloom.worker.Comparisons.Operands;

/**
 * The goals that a test reaches, and its branch distance from those that it misses (Korel, 1990). Of a jump's two
 * goals the first is to take it. A relation is numbered as the JVM's jumps are: ==, !=, &lt;, &gt;=, &gt;, &lt;=.
 */
public final class Trace {
    /** The texts are those of a switch on a string. */
    record Switch(int[] keys, int[] goals, String[] texts, int otherwise) {}

    static final List<Switch> SWITCHES = new ArrayList<>();
    /** For a branch of which nothing is known but that it was missed. */
    private static final double FLAG = 4096;
    private static final int LOOK_BACK = 12;

    static int statement;
    /** For each goal: 0, or 1 if its distance is wanted, or 2 if its operands are too. */
    static byte[] wanted;
    /** By the current statement. */
    static long[] reached;
    static double[] distances;
    static int[] statements;
    static Operands[] operands;
    static int[] missed;
    static int missedCount;
    private static int[] marks;
    private static String hashed;
    private static boolean areReal;
    private static long wholeLeft;
    private static long wholeRight;
    private static double realLeft;
    private static double realRight;

    private Trace() {}

    static void prepare(int goals) {
        wanted = new byte[goals];
        reached = new long[(goals + 63) / 64];
        distances = new double[goals];
        statements = new int[goals];
        operands = new Operands[goals];
        missed = new int[goals];
        marks = new int[goals];
    }

    static void restart() {
        Arrays.fill(distances, Double.POSITIVE_INFINITY);
        Arrays.fill(reached, 0);
        missedCount = 0;
    }

    public static void reach(int goal) {
        reached[goal >> 6] |= 1L << goal;
    }

    /** Reaches one goal of a jump, and gives the other if its distance is wanted, or else -1. */
    private static int decide(boolean jumps, int goal) {
        reach(jumps ? goal : goal + 1);
        int other = jumps ? goal + 1 : goal;
        return wanted[other] == 0 ? -1 : other;
    }

    /** Whether this is the nearest so far, and its operands are wanted. */
    private static boolean miss(int goal, double distance) {
        if (goal < 0 || !(distance < distances[goal])) {
            return false;
        }
        if (distances[goal] == Double.POSITIVE_INFINITY && missedCount < missed.length) {
            missed[missedCount++] = goal;
        }
        distances[goal] = distance;
        statements[goal] = statement;
        operands[goal] = null;
        return wanted[goal] == 2;
    }

    private static boolean holds(int order, int relation) {
        return switch (relation) {
            case 0 -> order == 0;
            case 1 -> order != 0;
            case 2 -> order < 0;
            case 3 -> order >= 0;
            case 4 -> order > 0;
            default -> order <= 0;
        };
    }

    /** From the other side of a relation, where the operands are {@code gap} apart. */
    private static double distance(double gap, int relation, boolean holds) {
        boolean needsEqual = relation == (holds ? 1 : 0) || relation > 1 && holds == (relation == 2 || relation == 4);
        return Double.isFinite(gap) ? Math.abs(gap) + (needsEqual && gap != 0 ? 0 : 1) : Float.MAX_VALUE;
    }

    public static void integers(int left, int right, int relation, int goal) {
        boolean jumps = holds(Integer.compare(left, right), relation);
        int other = decide(jumps, goal);
        if (other >= 0 && miss(other, distance((double) left - right, relation, jumps))) {
            operands[other] = new Operands(left, right, false);
        }
    }

    public static void integer(int value, int relation, int goal) {
        integers(value, 0, relation, goal);
    }

    public static int compare(long left, long right) {
        areReal = false;
        wholeLeft = left;
        wholeRight = right;
        return Long.compare(left, right);
    }

    public static int compareLow(double left, double right) {
        areReal = true;
        realLeft = left;
        realRight = right;
        return left > right ? 1 : left == right ? 0 : -1;
    }

    public static int compareHigh(double left, double right) {
        return -compareLow(right, left);
    }

    public static int compareLow(float left, float right) {
        return compareLow((double) left, right);
    }

    public static int compareHigh(float left, float right) {
        return compareHigh((double) left, right);
    }

    public static void compared(int order, int relation, int goal) {
        boolean jumps = holds(order, relation);
        int other = decide(jumps, goal);
        double gap = areReal ? realLeft - realRight
                : (wholeLeft ^ wholeRight) < 0 ? (double) wholeLeft - wholeRight : wholeLeft - wholeRight;
        if (other >= 0 && miss(other, Math.min(distance(gap, relation, jumps), Float.MAX_VALUE))) {
            operands[other] = areReal ? new Operands(realLeft, realRight, false) : new Operands(wholeLeft, wholeRight, false);
        }
    }

    public static void same(Object left, Object right, int relation, int goal) {
        miss(decide(left == right == (relation == 0), goal), FLAG);
    }

    public static void absent(Object value, int relation, int goal) {
        same(value, null, relation, goal);
    }

    /** A call begins whose result the jump takes. */
    public static void mark(int goal) {
        marks[goal] = Comparisons.count;
    }

    public static void found(Object value, int relation, int goal) {
        during(marks[goal], decide(value == null == (relation == 0), goal), 0);
    }

    public static void answered(int value, int relation, int goal) {
        boolean jumps = holds(Integer.compare(value, 0), relation);
        during(marks[goal], decide(jumps, goal), distance(value, relation, jumps));
    }

    private static void during(int mark, int goal, double own) {
        if (goal < 0) {
            return;
        }
        int from = Comparisons.oldest(mark, LOOK_BACK);
        int nearest = -1;
        double least = FLAG;
        for (int at = from; at < Comparisons.count; at++) {
            long distance = Comparisons.distance(at);
            if (distance > 0 && distance <= least) {
                least = distance;
                nearest = at;
            }
        }
        if (miss(goal, own + least) && from < Comparisons.count) {
            boolean takesNearest = nearest >= 0 && Comparisons.roll(2) == 0;
            operands[goal] = Comparisons.operands(takesNearest ? nearest : from + Comparisons.roll(Comparisons.count - from));
        }
    }

    public static void hashed(String text) {
        hashed = text;
    }

    public static void choose(int value, int number) {
        Switch choice = SWITCHES.get(number);
        int found = Arrays.binarySearch(choice.keys(), value);
        int taken = found < 0 ? choice.otherwise() : choice.goals()[found];
        reach(taken);
        if (found >= 0 && wanted[choice.otherwise()] > 0) {
            miss(choice.otherwise(), 1);
        }
        for (int at = 0; at < choice.keys().length; at++) {
            int goal = choice.goals()[at];
            if (goal == taken || wanted[goal] == 0) {
                continue;
            }
            if (choice.texts() == null) {
                if (miss(goal, Math.abs((double) value - choice.keys()[at]))) {
                    operands[goal] = new Operands(value, choice.keys()[at], false);
                }
            } else if (miss(goal, 1 + Comparisons.distance(hashed, choice.texts()[at])) && Comparisons.isUsable(hashed, false)) {
                operands[goal] = new Operands(hashed, choice.texts()[at], false);
            }
        }
    }
}
