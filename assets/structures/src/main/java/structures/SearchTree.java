package structures;

import java.util.NoSuchElementException;

/** A set of integers in an unbalanced binary search tree. */
public class SearchTree {
    private static class Node {
        int key;
        Node left;
        Node right;

        Node(int key) {
            this.key = key;
        }
    }

    private Node root;
    private int size;

    /** Adds a key, and tells whether it was new. */
    public boolean insert(int key) {
        int before = size;
        root = insert(root, key);
        return size > before;
    }

    private Node insert(Node node, int key) {
        if (node == null) {
            size++;
            return new Node(key);
        }
        if (key < node.key) {
            node.left = insert(node.left, key);
        } else if (key > node.key) {
            node.right = insert(node.right, key);
        }
        return node;
    }

    /** Removes a key, and tells whether it was there. */
    public boolean remove(int key) {
        int before = size;
        root = remove(root, key);
        return size < before;
    }

    private Node remove(Node node, int key) {
        if (node == null) {
            return null;
        }
        if (key < node.key) {
            node.left = remove(node.left, key);
        } else if (key > node.key) {
            node.right = remove(node.right, key);
        } else if (node.left != null && node.right != null) {
            node.key = min(node.right);
            node.right = remove(node.right, node.key);
        } else {
            size--;
            return node.left != null ? node.left : node.right;
        }
        return node;
    }

    public boolean contains(int key) {
        Node node = root;
        while (node != null && node.key != key) {
            node = key < node.key ? node.left : node.right;
        }
        return node != null;
    }

    /** Returns the smallest key. The tree must not be empty. */
    public int min() {
        if (root == null) {
            throw new NoSuchElementException("the tree is empty");
        }
        return min(root);
    }

    private static int min(Node node) {
        return node.left == null ? node.key : min(node.left);
    }

    public int size() {
        return size;
    }

    /** Checks the size and the strict order of the keys, which also rules out cycles. */
    public boolean repOK() {
        return isOrdered(root, Long.MIN_VALUE, Long.MAX_VALUE) && count(root) == size;
    }

    private static boolean isOrdered(Node node, long low, long high) {
        if (node == null) {
            return true;
        }
        return low < node.key && node.key < high
                && isOrdered(node.left, low, node.key)
                && isOrdered(node.right, node.key, high);
    }

    private static int count(Node node) {
        return node == null ? 0 : 1 + count(node.left) + count(node.right);
    }
}
