package testloom.worker;

import testloom.guard.Guard;

/**
 * Counts a test's steps, which ends a loop at the same place on any machine, and notices a path that no test has taken,
 * in any class. A step is a call, a jump back, or sixteen items of a new array.
 */
public final class Steps {
    private static final int SLOTS = 1 << 16;
    private static final int[] COUNTS = new int[SLOTS];
    private static final char[] TOUCHED = new char[SLOTS];
    /** A bit for each order of magnitude that a slot's count has had. */
    private static final byte[] SEEN = new byte[SLOTS];

    static long left;
    private static int touched;

    private Steps() {}

    static int slot(int hash) {
        return hash * 0x9E3779B9 >>> 16;
    }

    public static void step() {
        if (Guard.initialising == 0 && --left < 0) {
            Guard.stop("it takes too many steps");
        }
    }

    public static void allocate(int length) {
        left -= Guard.initialising == 0 ? Math.max(length, 0) >> 4 : 0;
        step();
    }

    public static void allocate(int rows, int columns) {
        allocate((int) Math.min((long) rows * (Math.max(columns, 0) + 4L), Integer.MAX_VALUE));
    }

    public static void enter(int slot) {
        pass(slot);
        step();
    }

    public static void pass(int slot) {
        if (COUNTS[slot]++ == 0) {
            TOUCHED[touched++ & SLOTS - 1] = (char) slot;
        }
    }

    public static void initialise() {
        Guard.initialising++;
    }

    public static void initialised() {
        Guard.initialising = Math.max(Guard.initialising - 1, 0);
    }

    /** Whether a path since the last call is new. */
    static boolean tookNewPath() {
        boolean isNew = false;
        for (int at = Math.min(touched, SLOTS) - 1; at >= 0; at--) {
            int slot = TOUCHED[at];
            int bit = 1 << (COUNTS[slot] < 4 ? COUNTS[slot] : COUNTS[slot] < 8 ? 4 : 5);
            isNew |= (SEEN[slot] & bit) == 0;
            SEEN[slot] = (byte) (SEEN[slot] | bit);
            COUNTS[slot] = 0;
        }
        touched = 0;
        return isNew;
    }
}
