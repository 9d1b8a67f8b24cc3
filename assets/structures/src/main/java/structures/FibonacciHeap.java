package structures;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Set;

/** A min-heap of integers whose trees are only tidied when the minimum is removed. */
public class FibonacciHeap {
    /** A handle on a key in the heap. */
    public static final class Node {
        private int key;
        private int degree;
        private boolean marked;
        private Node parent;
        private Node child;
        private Node left = this;
        private Node right = this;

        private Node(int key) {
            this.key = key;
        }

        public int getKey() {
            return key;
        }
    }

    private Node min;
    private int size;

    public Node insert(int key) {
        Node node = new Node(key);
        addRoot(node);
        size++;
        return node;
    }

    /** Returns the smallest key. The heap must not be empty. */
    public int findMin() {
        if (min == null) {
            throw new NoSuchElementException("the heap is empty");
        }
        return min.key;
    }

    /** Removes and returns the smallest key. The heap must not be empty. */
    public int extractMin() {
        int key = findMin();
        List<Node> roots = ring(min);
        roots.remove(min);
        roots.addAll(ring(min.child));
        Map<Integer, Node> byDegree = new HashMap<>();
        for (Node root : roots) {
            while (byDegree.containsKey(root.degree)) {
                Node other = byDegree.remove(root.degree);
                root = root.key <= other.key ? link(root, other) : link(other, root);
            }
            byDegree.put(root.degree, root);
        }
        min = null;
        byDegree.values().forEach(this::addRoot);
        size--;
        return key;
    }

    /** Lowers the key of a node that is still in this heap. */
    public void decreaseKey(Node node, int key) {
        if (key > node.key) {
            throw new IllegalArgumentException("the new key is larger");
        }
        node.key = key;
        if (node.parent != null && key < node.parent.key) {
            cut(node);
        } else if (key < min.key) {
            min = node;
        }
    }

    public int size() {
        return size;
    }

    private void cut(Node node) {
        Node parent = node.parent;
        parent.child = node.right == node ? null : node.right;
        parent.degree--;
        node.left.right = node.right;
        node.right.left = node.left;
        addRoot(node);
        if (parent.marked) {
            cut(parent);
        } else {
            parent.marked = parent.parent != null;
        }
    }

    private void addRoot(Node node) {
        join(min, node, null);
        if (min == null || node.key < min.key) {
            min = node;
        }
    }

    private static Node link(Node parent, Node child) {
        join(parent.child, child, parent);
        parent.child = child;
        parent.degree++;
        return parent;
    }

    private static void join(Node ring, Node node, Node parent) {
        node.parent = parent;
        node.marked = false;
        node.left = ring == null ? node : ring;
        node.right = ring == null ? node : ring.right;
        node.left.right = node;
        node.right.left = node;
    }

    private static List<Node> ring(Node first) {
        List<Node> nodes = new ArrayList<>();
        for (Node node = first; node != null; node = node.right == first ? null : node.right) {
            nodes.add(node);
        }
        return nodes;
    }

    /** Checks the rings, parents, degrees, marks, heap order, minimum and size. */
    public boolean repOK() {
        Set<Node> seen = new HashSet<>();
        return (min == null || ringOK(min, null, seen)) && seen.size() == size;
    }

    private boolean ringOK(Node first, Node parent, Set<Node> seen) {
        int floor = parent == null ? min.key : parent.key;
        int length = 0;
        Node node = first;
        do {
            if (!seen.add(node) || node.right == null || node.right.left != node) {
                return false;
            }
            if (node.parent != parent || node.key < floor || (parent == null && node.marked)) {
                return false;
            }
            if (node.child == null ? node.degree != 0 : !ringOK(node.child, node, seen)) {
                return false;
            }
            length++;
            node = node.right;
        } while (node != first);
        return parent == null || parent.degree == length;
    }
}
