package structures;

/** A set of integers in a left-leaning red-black tree. */
public class RedBlackTree {
    private static final boolean RED = true;
    private static final boolean BLACK = false;

    private static class Node {
        int key;
        boolean colour = RED;
        Node left;
        Node right;

        Node(int key) {
            this.key = key;
        }
    }

    private Node root;
    private int size;

    /** Adds a key, and tells whether it was new. */
    public boolean add(int key) {
        if (contains(key)) {
            return false;
        }
        root = add(root, key);
        root.colour = BLACK;
        size++;
        return true;
    }

    /** Removes a key, and tells whether it was there. */
    public boolean remove(int key) {
        if (!contains(key)) {
            return false;
        }
        if (!isRed(root.left)) {
            root.colour = RED;
        }
        root = remove(root, key);
        if (root != null) {
            root.colour = BLACK;
        }
        size--;
        return true;
    }

    public boolean contains(int key) {
        Node node = root;
        while (node != null && node.key != key) {
            node = key < node.key ? node.left : node.right;
        }
        return node != null;
    }

    public int size() {
        return size;
    }

    private static Node add(Node node, int key) {
        if (node == null) {
            return new Node(key);
        }
        if (key < node.key) {
            node.left = add(node.left, key);
        } else {
            node.right = add(node.right, key);
        }
        return balance(node);
    }

    // Carries a red node down the path, so that the leaf to be removed is red.
    private static Node remove(Node node, int key) {
        if (key < node.key) {
            if (!isRed(node.left) && !isRed(node.left.left)) {
                flipColours(node);
                if (isRed(node.right.left)) {
                    node.right = rotateRight(node.right);
                    node = rotateLeft(node);
                    flipColours(node);
                }
            }
            node.left = remove(node.left, key);
            return balance(node);
        }
        if (isRed(node.left)) {
            node = rotateRight(node);
        }
        if (node.right == null) {
            return null;
        }
        if (!isRed(node.right) && !isRed(node.right.left)) {
            flipColours(node);
            if (isRed(node.left.left)) {
                node = rotateRight(node);
                flipColours(node);
            }
        }
        if (key == node.key) {
            Node successor = node.right;
            while (successor.left != null) {
                successor = successor.left;
            }
            key = successor.key;
            node.key = key;
        }
        node.right = remove(node.right, key);
        return balance(node);
    }

    private static Node balance(Node node) {
        if (isRed(node.right) && !isRed(node.left)) {
            node = rotateLeft(node);
        }
        if (isRed(node.left) && isRed(node.left.left)) {
            node = rotateRight(node);
        }
        if (isRed(node.left) && isRed(node.right)) {
            flipColours(node);
        }
        return node;
    }

    private static Node rotateLeft(Node node) {
        Node top = node.right;
        node.right = top.left;
        top.left = node;
        top.colour = node.colour;
        node.colour = RED;
        return top;
    }

    private static Node rotateRight(Node node) {
        Node top = node.left;
        node.left = top.right;
        top.right = node;
        top.colour = node.colour;
        node.colour = RED;
        return top;
    }

    private static void flipColours(Node node) {
        node.colour = !node.colour;
        node.left.colour = !node.left.colour;
        node.right.colour = !node.right.colour;
    }

    private static boolean isRed(Node node) {
        return node != null && node.colour == RED;
    }

    /** Checks the order of the keys, the size, the colours and the black heights. */
    public boolean repOK() {
        return isOrdered(root, Long.MIN_VALUE, Long.MAX_VALUE)
                && count(root) == size && !isRed(root) && blackHeight(root) >= 0;
    }

    private static boolean isOrdered(Node node, long low, long high) {
        return node == null || low < node.key && node.key < high
                && isOrdered(node.left, low, node.key) && isOrdered(node.right, node.key, high);
    }

    private static int count(Node node) {
        return node == null ? 0 : 1 + count(node.left) + count(node.right);
    }

    // Returns -1 if a red node is misplaced or two paths differ in their black nodes.
    private static int blackHeight(Node node) {
        if (node == null) {
            return 0;
        }
        int height = blackHeight(node.left);
        if (height < 0 || height != blackHeight(node.right)
                || isRed(node.right) || isRed(node) && isRed(node.left)) {
            return -1;
        }
        return isRed(node) ? height : height + 1;
    }
}
