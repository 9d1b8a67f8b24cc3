package structures;

/** A partition of the integers 0 to n - 1, with union by rank and path compression. */
public class DisjointSet {
    private final int[] parent;
    private final int[] rank;
    private int sets;

    /** Puts each of {@code n} elements in a set of its own. */
    public DisjointSet(int n) {
        if (n < 0) {
            throw new IllegalArgumentException("negative size: " + n);
        }
        parent = new int[n];
        rank = new int[n];
        sets = n;
        for (int i = 0; i < n; i++) {
            parent[i] = i;
        }
    }

    /** Returns the element that stands for the set of {@code x}. */
    public int find(int x) {
        if (x < 0 || x >= parent.length) {
            throw new IllegalArgumentException("no such element: " + x);
        }
        if (parent[x] != x) {
            parent[x] = find(parent[x]);
        }
        return parent[x];
    }

    /** Joins the sets of two elements, and tells whether they were apart. */
    public boolean union(int x, int y) {
        int a = find(x);
        int b = find(y);
        if (a == b) {
            return false;
        }
        if (rank[a] < rank[b]) {
            parent[a] = b;
        } else {
            parent[b] = a;
            rank[a] = Math.max(rank[a], rank[b] + 1);
        }
        sets--;
        return true;
    }

    public boolean connected(int x, int y) {
        return find(x) == find(y);
    }

    public int countSets() {
        return sets;
    }

    /** Checks that ranks rise towards the roots, so that there is no cycle, and counts the roots. */
    public boolean repOK() {
        int roots = 0;
        for (int i = 0; i < parent.length; i++) {
            int p = parent[i];
            if (p < 0 || p >= parent.length || rank[i] < 0) {
                return false;
            }
            if (p == i) {
                roots++;
            } else if (rank[p] <= rank[i]) {
                return false;
            }
        }
        return roots == sets;
    }
}
