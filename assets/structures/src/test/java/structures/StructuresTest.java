package structures;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Compares each structure with a model from java.util, then damages it to see repOK fail. */
class StructuresTest {
    private static final int STEPS = 3000;
    private static final int KEYS = 60;

    private final Random random = new Random(7);

    @Test
    void singlyLinkedList() {
        var list = new SinglyLinkedList();
        var model = new LinkedList<Integer>();
        assertThrows(NoSuchElementException.class, list::removeFirst);
        drive(list::repOK, key -> {
            if (grows(model.size())) {
                list.addFirst(key);
                model.addFirst(key);
            } else {
                assertEquals(model.removeFirst(), list.removeFirst());
            }
            assertEquals(model.contains(key), list.contains(key));
            assertEquals(model.size(), list.size());
        });

        var small = new SinglyLinkedList();
        fill(3, small::addFirst);
        breaks(small::repOK, small, "size", 4);
        breaks(small::repOK, small, "head.next", null);
        breaks(small::repOK, small, "head.next.next.next", get(small, "head"));
    }

    @Test
    void doublyLinkedList() {
        var list = new DoublyLinkedList();
        var model = new LinkedList<Integer>();
        assertThrows(NoSuchElementException.class, list::removeLast);
        assertThrows(IndexOutOfBoundsException.class, () -> list.add(1, 0));
        drive(list::repOK, key -> {
            int index = random.nextInt(model.size() + 1);
            switch (grows(model.size()) ? random.nextInt(3) : 3 + random.nextInt(2)) {
                case 0 -> {
                    list.addFirst(key);
                    model.addFirst(key);
                }
                case 1 -> {
                    list.addLast(key);
                    model.addLast(key);
                }
                case 2 -> {
                    list.add(index, key);
                    model.add(index, key);
                }
                case 3 -> assertEquals(model.removeFirst(), list.removeFirst());
                default -> assertEquals(model.removeLast(), list.removeLast());
            }
            assertEquals(model, IntStream.range(0, list.size()).mapToObj(list::get).toList());
            assertEquals(model.indexOf(key), list.indexOf(key));
        });

        list.clear();
        fill(3, list::addLast);
        breaks(list::repOK, list, "size", 2);
        breaks(list::repOK, list, "header.next.next", null);
        breaks(list::repOK, list, "header.previous", get(list, "header.next"));
        breaks(list::repOK, list, "header.previous.next", get(list, "header.next"));
    }

    @Test
    void sortedList() {
        var list = new SortedList();
        var model = new ArrayList<Integer>();
        drive(list::repOK, key -> {
            if (grows(model.size())) {
                list.insert(key);
                model.add(key);
            } else {
                assertEquals(model.remove(Integer.valueOf(key)), list.remove(key));
            }
            assertArrayEquals(model.stream().mapToInt(i -> i).sorted().toArray(), list.toArray());
            assertEquals(model.contains(key), list.contains(key));
            assertEquals(model.size(), list.size());
        });

        var small = new SortedList();
        fill(3, small::insert);
        breaks(small::repOK, small, "length", 4);
        breaks(small::repOK, small, "sentinel.next.element", 9);
        breaks(small::repOK, small, "sentinel.next.next", get(small, "sentinel.next"));
    }

    @Test
    void binaryTree() {
        var tree = new BinaryTree();
        var model = new ArrayList<Integer>();
        drive(tree::repOK, key -> {
            assertEquals(model.contains(key), tree.contains(key));
            if (random.nextInt(20) == 0) {
                tree.add(key);
                model.add(key);
            }
            assertEquals(model, tree.levelOrder());
            assertEquals(Integer.SIZE - Integer.numberOfLeadingZeros(model.size()), tree.height());
            assertEquals(model.size(), tree.size());
        });

        var small = new BinaryTree();
        fill(4, small::add);
        breaks(small::repOK, small, "size", 3);
        breaks(small::repOK, small, "root", null);
        breaks(small::repOK, small, "root.left.right", get(small, "root"));
        set(small, "root.right.left", get(small, "root.left.left"));
        set(small, "root.left.left", null);
        assertFalse(small.repOK(), "a gap in the last level");
    }

    @Test
    void searchTree() {
        var tree = new SearchTree();
        var model = new TreeSet<Integer>();
        assertThrows(NoSuchElementException.class, tree::min);
        drive(tree::repOK, key -> {
            assertEquals(model.contains(key), tree.contains(key));
            if (grows(model.size())) {
                assertEquals(model.add(key), tree.insert(key));
                assertEquals(model.first(), tree.min());
            } else {
                assertEquals(model.remove(key), tree.remove(key));
            }
            assertEquals(model.size(), tree.size());
        });

        var small = new SearchTree();
        List.of(5, 2, 8, 3).forEach(small::insert);
        breaks(small::repOK, small, "size", 5);
        breaks(small::repOK, small, "root.left.right.key", 6);
        breaks(small::repOK, small, "root.right.left", get(small, "root"));
    }

    @Test
    void redBlackTree() {
        var tree = new RedBlackTree();
        var model = new TreeSet<Integer>();
        drive(tree::repOK, key -> {
            assertEquals(model.contains(key), tree.contains(key));
            if (grows(model.size())) {
                assertEquals(model.add(key), tree.add(key));
            } else {
                assertEquals(model.remove(key), tree.remove(key));
            }
            assertEquals(model.size(), tree.size());
        });
        model.forEach(key -> assertTrue(tree.remove(key) && tree.repOK()));

        fill(7, tree::add);
        breaks(tree::repOK, tree, "size", 6);
        breaks(tree::repOK, tree, "root.colour", true);
        breaks(tree::repOK, tree, "root.left.colour", true);
        breaks(tree::repOK, tree, "root.left.right.key", 9);
        breaks(tree::repOK, tree, "root.left.left.left", get(tree, "root"));
        set(tree, "root.left.left.colour", true);
        set(tree, "root.left.right.colour", true);
        set(tree, "root.right.left.colour", true);
        set(tree, "root.right.right.colour", true);
        assertFalse(tree.repOK(), "red right children, with equal black heights");
    }

    @Test
    void heapArray() {
        var heap = new HeapArray();
        var model = new PriorityQueue<Integer>(Comparator.reverseOrder());
        assertThrows(NoSuchElementException.class, heap::extractMax);
        drive(heap::repOK, key -> {
            if (grows(model.size())) {
                heap.insert(key);
                model.add(key);
            } else {
                assertEquals(model.remove(), heap.extractMax());
            }
            assertEquals(model.size(), heap.size());
        });

        var small = new HeapArray();
        fill(3, small::insert);
        breaks(small::repOK, small, "size", -1);
        breaks(small::repOK, small, "size", 5);
        breaks(small::repOK, small, "array", new int[] {2, 1, 3});
    }

    @Test
    void binomialHeap() {
        var heap = new BinomialHeap();
        var model = new PriorityQueue<Integer>();
        assertThrows(NoSuchElementException.class, heap::extractMin);
        assertThrows(IllegalArgumentException.class, () -> heap.merge(heap));
        drive(heap::repOK, key -> {
            if (key % 20 == 0) {
                var other = new BinomialHeap();
                fill(key / 3, other::insert);
                fill(key / 3, model::add);
                heap.merge(other);
                assertTrue(other.size() == 0 && other.repOK());
            } else if (grows(model.size())) {
                heap.insert(key);
                model.add(key);
                assertEquals(model.peek(), heap.findMin());
            } else {
                assertEquals(model.remove(), heap.extractMin());
            }
            assertEquals(model.size(), heap.size());
        });

        var small = new BinomialHeap();
        fill(6, small::insert);
        breaks(small::repOK, small, "size", 7);
        breaks(small::repOK, small, "head.degree", 0);
        breaks(small::repOK, small, "head.child.key", -1);
        breaks(small::repOK, small, "head.sibling.child.sibling", null);
        breaks(small::repOK, small, "head.sibling.sibling", get(small, "head"));
    }

    @Test
    void fibonacciHeap() {
        var heap = new FibonacciHeap();
        var model = new ArrayList<FibonacciHeap.Node>();
        var used = new HashSet<Integer>();
        assertThrows(NoSuchElementException.class, heap::extractMin);
        drive(heap::repOK, key -> {
            // Keys are distinct, so that the model knows which node has left.
            int fresh = random.nextInt(1_000_000);
            if (!used.add(fresh)) {
                return;
            }
            if (key % 2 == 0 && !model.isEmpty()) {
                var node = model.get(random.nextInt(model.size()));
                if (fresh < node.getKey()) {
                    heap.decreaseKey(node, fresh);
                    assertEquals(fresh, node.getKey());
                } else {
                    assertThrows(IllegalArgumentException.class, () -> heap.decreaseKey(node, fresh));
                }
            } else if (grows(model.size())) {
                model.add(heap.insert(fresh));
            } else {
                var least = Collections.min(model, Comparator.comparingInt(FibonacciHeap.Node::getKey));
                model.remove(least);
                assertEquals(least.getKey(), heap.extractMin());
            }
            assertEquals(model.size(), heap.size());
        });

        var small = new FibonacciHeap();
        fill(6, small::insert);
        small.extractMin();
        breaks(small::repOK, small, "size", 4);
        breaks(small::repOK, small, "min", get(small, "min.right"));
        breaks(small::repOK, small, "min.degree", 1);
        breaks(small::repOK, small, "min.marked", true);
        breaks(small::repOK, small, "min.left", get(small, "min"));
        breaks(small::repOK, small, "min.right.child.key", -1);
        breaks(small::repOK, small, "min.right.child.parent", null);
        breaks(small::repOK, small, "min.right.child.child", get(small, "min"));
    }

    @Test
    void disjointSet() {
        var sets = new DisjointSet(KEYS);
        var labels = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
        assertThrows(IllegalArgumentException.class, () -> sets.find(KEYS));
        assertThrows(IllegalArgumentException.class, () -> new DisjointSet(-1));
        drive(sets::repOK, key -> {
            int other = random.nextInt(KEYS);
            boolean together = labels.get(key).equals(labels.get(other));
            assertEquals(together, sets.connected(key, other));
            if (random.nextInt(20) == 0) {
                assertEquals(!together, sets.union(key, other));
                Collections.replaceAll(labels, labels.get(key), labels.get(other));
            }
            assertEquals(Set.copyOf(labels).size(), sets.countSets());
        });

        var small = new DisjointSet(3);
        small.union(0, 1);
        breaks(small::repOK, small, "sets", 3);
        breaks(small::repOK, small, "parent", new int[] {0, 3, 2});
        breaks(small::repOK, small, "parent", new int[] {1, 0, 2});
        breaks(small::repOK, small, "rank", new int[] {0, 0, 0});
    }

    @Test
    void dag() {
        var dag = new Dag();
        var edges = new HashSet<List<Integer>>();
        fill(8, id -> assertTrue(dag.addVertex(id)));
        assertFalse(dag.addVertex(0));
        assertThrows(IllegalArgumentException.class, () -> dag.addEdge(0, 8));
        drive(dag::repOK, key -> {
            int from = key % 8;
            int to = random.nextInt(8);
            if (random.nextInt(3) == 0) {
                assertEquals(!leads(edges, to, from) && edges.add(List.of(from, to)), dag.addEdge(from, to));
            } else {
                assertEquals(edges.remove(List.of(from, to)), dag.removeEdge(from, to));
            }
            assertEquals(leads(edges, from, to), dag.hasPath(from, to));
            assertEquals(edges.size(), dag.edgeCount());
            List<Integer> order = dag.topologicalOrder();
            assertEquals(dag.vertexCount(), order.size());
            edges.forEach(edge -> assertTrue(order.indexOf(edge.get(0)) < order.indexOf(edge.get(1))));
        });

        var small = new Dag();
        fill(2, small::addVertex);
        small.addEdge(0, 1);
        var vertices = (Map<?, ?>) get(small, "vertices");
        Object stranger = ((Map<?, ?>) get(dag, "vertices")).get(1);
        breaks(small::repOK, small, "edges", 2);
        breaks(small::repOK, vertices.get(0), "id", 5);
        breaks(small::repOK, vertices.get(0), "successors", Set.of(stranger));
        breaks(small::repOK, vertices.get(0), "successors", Set.of(vertices.get(0)));
    }

    private static boolean leads(Set<List<Integer>> edges, int from, int to) {
        return from == to || edges.stream().anyMatch(edge -> edge.get(0) == from && leads(edges, edge.get(1), to));
    }

    private void drive(BooleanSupplier repOK, IntConsumer step) {
        assertTrue(repOK.getAsBoolean(), "at the start");
        for (int i = 0; i < STEPS; i++) {
            step.accept(random.nextInt(KEYS));
            assertTrue(repOK.getAsBoolean(), "after step " + i);
        }
    }

    /** Always grows an empty structure, and a fuller one less often. */
    private boolean grows(int size) {
        return random.nextInt(2 * KEYS) >= size;
    }

    private static void fill(int count, IntConsumer add) {
        IntStream.range(0, count).forEach(add);
    }

    /** Asserts that repOK fails while a field holds a value, and passes again once it is restored. */
    private static void breaks(BooleanSupplier repOK, Object start, String path, Object value) {
        Object sound = get(start, path);
        set(start, path, value);
        assertFalse(repOK.getAsBoolean(), path);
        set(start, path, sound);
        assertTrue(repOK.getAsBoolean(), path);
    }

    private static Object get(Object start, String path) {
        try {
            Object object = start;
            for (String name : path.split("\\.")) {
                object = field(object, name).get(object);
            }
            return object;
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(path, e);
        }
    }

    private static void set(Object start, String path, Object value) {
        int dot = path.lastIndexOf('.');
        Object owner = dot < 0 ? start : get(start, path.substring(0, dot));
        try {
            field(owner, path.substring(dot + 1)).set(owner, value);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(path, e);
        }
    }

    private static Field field(Object owner, String name) throws NoSuchFieldException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field;
    }
}
