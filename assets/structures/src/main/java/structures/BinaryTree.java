package structures;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** An unordered binary tree of integers that fills its levels from the top. */
public class BinaryTree {
    private static class Node {
        final int value;
        Node left;
        Node right;

        Node(int value) {
            this.value = value;
        }
    }

    private Node root;
    private int size;

    /** Puts a value in the first free place, in level order. */
    public void add(int value) {
        Node added = new Node(value);
        size++;
        for (Node node : nodes()) {
            if (node.left == null) {
                node.left = added;
                return;
            }
            if (node.right == null) {
                node.right = added;
                return;
            }
        }
        root = added;
    }

    public boolean contains(int value) {
        return levelOrder().contains(value);
    }

    public List<Integer> levelOrder() {
        return nodes().stream().map(node -> node.value).toList();
    }

    /** Returns the number of levels, which is 0 for an empty tree. */
    public int height() {
        return height(root);
    }

    public int size() {
        return size;
    }

    private static int height(Node node) {
        return node == null ? 0 : 1 + Math.max(height(node.left), height(node.right));
    }

    private List<Node> nodes() {
        List<Node> nodes = new ArrayList<>();
        if (root != null) {
            nodes.add(root);
        }
        for (int i = 0; i < nodes.size(); i++) {
            Node node = nodes.get(i);
            if (node.left != null) {
                nodes.add(node.left);
            }
            if (node.right != null) {
                nodes.add(node.right);
            }
        }
        return nodes;
    }

    /** Checks that no node is reached twice, that the levels have no gap, and the size. */
    public boolean repOK() {
        if (root == null) {
            return size == 0;
        }
        Set<Node> visited = new HashSet<>(List.of(root));
        Deque<Node> queue = new ArrayDeque<>(visited);
        boolean gap = false;
        while (!queue.isEmpty()) {
            Node node = queue.remove();
            for (Node child : new Node[] {node.left, node.right}) {
                if (child == null) {
                    gap = true;
                } else if (gap || !visited.add(child)) {
                    return false;
                } else {
                    queue.add(child);
                }
            }
        }
        return visited.size() == size;
    }
}
