package structures;

/** A linked list that keeps its integers in ascending order. Duplicates are allowed. */
public class SortedList {
    private static class Cell {
        int element;
        Cell next;
    }

    private final Cell sentinel = new Cell();
    private int length;

    public void insert(int element) {
        Cell before = lastBelow(element);
        Cell cell = new Cell();
        cell.element = element;
        cell.next = before.next;
        before.next = cell;
        length++;
    }

    /** Removes one occurrence of an element, and tells whether there was one. */
    public boolean remove(int element) {
        Cell before = lastBelow(element);
        if (before.next == null || before.next.element != element) {
            return false;
        }
        before.next = before.next.next;
        length--;
        return true;
    }

    public boolean contains(int element) {
        Cell cell = lastBelow(element).next;
        return cell != null && cell.element == element;
    }

    public int[] toArray() {
        int[] elements = new int[length];
        Cell cell = sentinel.next;
        for (int i = 0; i < length; i++) {
            elements[i] = cell.element;
            cell = cell.next;
        }
        return elements;
    }

    public int size() {
        return length;
    }

    private Cell lastBelow(int element) {
        Cell cell = sentinel;
        while (cell.next != null && cell.next.element < element) {
            cell = cell.next;
        }
        return cell;
    }

    /** Checks that the list has the recorded length, with no cycle, and is in order. */
    public boolean repOK() {
        return hasRecordedLength() && isSorted();
    }

    private boolean hasRecordedLength() {
        Cell cell = sentinel;
        for (int i = 0; i < length && cell != null; i++) {
            cell = cell.next;
        }
        return length >= 0 && cell != null && cell.next == null;
    }

    private boolean isSorted() {
        for (Cell cell = sentinel.next; cell != null && cell.next != null; cell = cell.next) {
            if (cell.element > cell.next.element) {
                return false;
            }
        }
        return true;
    }
}
