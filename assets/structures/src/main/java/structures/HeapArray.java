package structures;

import java.util.Arrays;
import java.util.NoSuchElementException;

/** A binary max-heap of integers in an array that grows as needed. */
public class HeapArray {
    private static final int INITIAL_CAPACITY = 4;

    private int[] array = new int[INITIAL_CAPACITY];
    private int size;

    public void insert(int element) {
        if (size == array.length) {
            array = Arrays.copyOf(array, 2 * size);
        }
        int i = size++;
        while (i > 0 && array[parent(i)] < element) {
            array[i] = array[parent(i)];
            i = parent(i);
        }
        array[i] = element;
    }

    /**
     * Returns the largest element.
     *
     * @throws NoSuchElementException if the heap is empty
     */
    public int peek() {
        if (isEmpty()) {
            throw new NoSuchElementException("the heap is empty");
        }
        return array[0];
    }

    /** Removes and returns the largest element. */
    public int extractMax() {
        int max = peek();
        int last = array[--size];
        int i = 0;
        while (2 * i + 1 < size) {
            int child = 2 * i + 1;
            if (child + 1 < size && array[child + 1] > array[child]) {
                child++;
            }
            if (array[child] <= last) {
                break;
            }
            array[i] = array[child];
            i = child;
        }
        array[i] = last;
        return max;
    }

    public boolean isEmpty() {
        return size == 0;
    }

    public int size() {
        return size;
    }

    private static int parent(int i) {
        return (i - 1) / 2;
    }

    /** Checks that the elements fit the array and that none is larger than its parent. */
    public boolean repOK() {
        if (array == null || array.length == 0 || size < 0 || size > array.length) {
            return false;
        }
        for (int i = 1; i < size; i++) {
            if (array[i] > array[parent(i)]) {
                return false;
            }
        }
        return true;
    }
}
