package structures;

import java.util.NoSuchElementException;
import java.util.Objects;

/** A list of integers, linked both ways in a ring around a header entry. */
public class DoublyLinkedList {
    private static class Entry {
        int value;
        Entry previous = this;
        Entry next = this;
    }

    private final Entry header = new Entry();
    private int size;

    public void addFirst(int value) {
        linkBefore(header.next, value);
    }

    public void addLast(int value) {
        linkBefore(header, value);
    }

    /** Inserts a value at a position from 0 to {@code size()}. */
    public void add(int index, int value) {
        linkBefore(index == size ? header : entry(index), value);
    }

    public int get(int index) {
        return entry(index).value;
    }

    public int removeFirst() {
        return unlink(header.next);
    }

    public int removeLast() {
        return unlink(header.previous);
    }

    /** Returns the first position of a value, or -1 if it is absent. */
    public int indexOf(int value) {
        int index = 0;
        for (Entry e = header.next; e != header; e = e.next, index++) {
            if (e.value == value) {
                return index;
            }
        }
        return -1;
    }

    public void clear() {
        header.next = header;
        header.previous = header;
        size = 0;
    }

    public int size() {
        return size;
    }

    private Entry entry(int index) {
        Objects.checkIndex(index, size);
        Entry e = header;
        if (index < size / 2) {
            for (int i = 0; i <= index; i++) {
                e = e.next;
            }
        } else {
            for (int i = size; i > index; i--) {
                e = e.previous;
            }
        }
        return e;
    }

    private void linkBefore(Entry successor, int value) {
        Entry e = new Entry();
        e.value = value;
        e.next = successor;
        e.previous = successor.previous;
        e.previous.next = e;
        successor.previous = e;
        size++;
    }

    private int unlink(Entry e) {
        if (e == header) {
            throw new NoSuchElementException("the list is empty");
        }
        e.previous.next = e.next;
        e.next.previous = e.previous;
        size--;
        return e.value;
    }

    /** Checks that each link has its reverse and that the ring holds {@code size} entries. */
    public boolean repOK() {
        int count = -1;
        Entry e = header;
        do {
            if (e.next == null || e.next.previous != e) {
                return false;
            }
            e = e.next;
            count++;
        } while (e != header);
        return count == size;
    }
}
