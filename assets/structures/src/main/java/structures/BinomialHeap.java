package structures;

import java.util.NoSuchElementException;

/** A min-heap of integers, kept as a list of binomial trees in order of rising degree. */
public class BinomialHeap {
    private static class Node {
        final int key;
        int degree;
        Node child;
        Node sibling;

        Node(int key) {
            this.key = key;
        }
    }

    private Node head;
    private int size;

    public void insert(int key) {
        head = union(head, new Node(key));
        size++;
    }

    /** Returns the smallest key. The heap must not be empty. */
    public int findMin() {
        return minRoot().key;
    }

    /** Removes and returns the smallest key. The heap must not be empty. */
    public int extractMin() {
        Node min = minRoot();
        if (min == head) {
            head = min.sibling;
        } else {
            Node before = head;
            while (before.sibling != min) {
                before = before.sibling;
            }
            before.sibling = min.sibling;
        }
        Node reversed = null;
        while (min.child != null) {
            Node child = min.child;
            min.child = child.sibling;
            child.sibling = reversed;
            reversed = child;
        }
        head = union(head, reversed);
        size--;
        return min.key;
    }

    /** Moves all the keys of another heap into this one. */
    public void merge(BinomialHeap other) {
        if (other == this) {
            throw new IllegalArgumentException("a heap cannot be merged with itself");
        }
        head = union(head, other.head);
        size += other.size;
        other.head = null;
        other.size = 0;
    }

    public int size() {
        return size;
    }

    private Node minRoot() {
        if (head == null) {
            throw new NoSuchElementException("the heap is empty");
        }
        Node min = head;
        for (Node root = head.sibling; root != null; root = root.sibling) {
            if (root.key < min.key) {
                min = root;
            }
        }
        return min;
    }

    // Adds two root lists like binary numbers: two trees of one degree make a carry.
    private static Node union(Node a, Node b) {
        if (a == null || b == null) {
            return a == null ? b : a;
        }
        if (a.degree > b.degree) {
            return union(b, a);
        }
        if (a.degree < b.degree) {
            a.sibling = union(a.sibling, b);
            return a;
        }
        Node rest = union(a.sibling, b.sibling);
        return union(a.key <= b.key ? link(a, b) : link(b, a), rest);
    }

    private static Node link(Node parent, Node child) {
        child.sibling = parent.child;
        parent.child = child;
        parent.sibling = null;
        parent.degree++;
        return parent;
    }

    /** Checks the order of the roots, the shape and heap order of each tree, and the size. */
    public boolean repOK() {
        long count = 0;
        int previous = -1;
        for (Node root = head; root != null; root = root.sibling) {
            if (root.degree <= previous || !isBinomialTree(root)) {
                return false;
            }
            previous = root.degree;
            count += 1L << root.degree;
        }
        return count == size;
    }

    private static boolean isBinomialTree(Node node) {
        Node child = node.child;
        for (int degree = node.degree - 1; degree >= 0; degree--) {
            if (child == null || child.degree != degree || child.key < node.key || !isBinomialTree(child)) {
                return false;
            }
            child = child.sibling;
        }
        return child == null;
    }
}
