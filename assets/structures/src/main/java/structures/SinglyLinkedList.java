package structures;

import java.util.NoSuchElementException;

/** A list of integers in which each node points to the next. */
public class SinglyLinkedList {
    private static class Node {
        final int value;
        Node next;

        Node(int value, Node next) {
            this.value = value;
            this.next = next;
        }
    }

    private Node head;
    private int size;

    public void addFirst(int value) {
        head = new Node(value, head);
        size++;
    }

    /** Removes and returns the first value. The list must not be empty. */
    public int removeFirst() {
        if (head == null) {
            throw new NoSuchElementException("the list is empty");
        }
        int value = head.value;
        head = head.next;
        size--;
        return value;
    }

    public boolean contains(int value) {
        for (Node node = head; node != null; node = node.next) {
            if (node.value == value) {
                return true;
            }
        }
        return false;
    }

    public int size() {
        return size;
    }

    /** Checks that the list ends after exactly {@code size} nodes. */
    public boolean repOK() {
        int count = 0;
        for (Node node = head; node != null; node = node.next) {
            if (++count > size) {
                return false;
            }
        }
        return count == size;
    }
}
