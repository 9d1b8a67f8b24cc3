package structures;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A directed acyclic graph whose vertices have integer ids. */
public class Dag {
    private static class Vertex {
        final int id;
        final Set<Vertex> successors = new LinkedHashSet<>();

        Vertex(int id) {
            this.id = id;
        }
    }

    private final Map<Integer, Vertex> vertices = new LinkedHashMap<>();
    private int edges;

    /** Adds a vertex, and tells whether it was new. */
    public boolean addVertex(int id) {
        return vertices.putIfAbsent(id, new Vertex(id)) == null;
    }

    /**
     * Adds an edge between two vertices of the graph.
     *
     * @return false if the edge exists or would close a cycle
     */
    public boolean addEdge(int from, int to) {
        if (hasPath(to, from) || !vertex(from).successors.add(vertex(to))) {
            return false;
        }
        edges++;
        return true;
    }

    public boolean removeEdge(int from, int to) {
        boolean removed = vertex(from).successors.remove(vertex(to));
        if (removed) {
            edges--;
        }
        return removed;
    }

    public boolean hasPath(int from, int to) {
        return reaches(vertex(from), vertex(to), new HashSet<>());
    }

    /** Lists the ids so that every edge points forwards. */
    public List<Integer> topologicalOrder() {
        Map<Vertex, Integer> incoming = new HashMap<>();
        for (Vertex vertex : vertices.values()) {
            vertex.successors.forEach(next -> incoming.merge(next, 1, Integer::sum));
        }
        Deque<Vertex> ready = new ArrayDeque<>(vertices.values());
        ready.removeIf(incoming::containsKey);
        List<Integer> order = new ArrayList<>();
        while (!ready.isEmpty()) {
            Vertex vertex = ready.remove();
            order.add(vertex.id);
            for (Vertex next : vertex.successors) {
                if (incoming.merge(next, -1, Integer::sum) == 0) {
                    ready.add(next);
                }
            }
        }
        return order;
    }

    public int vertexCount() {
        return vertices.size();
    }

    public int edgeCount() {
        return edges;
    }

    private Vertex vertex(int id) {
        Vertex vertex = vertices.get(id);
        if (vertex == null) {
            throw new IllegalArgumentException("no such vertex: " + id);
        }
        return vertex;
    }

    private static boolean reaches(Vertex from, Vertex to, Set<Vertex> seen) {
        return from == to
                || seen.add(from) && from.successors.stream().anyMatch(next -> reaches(next, to, seen));
    }

    /** Checks the ids, that edges stay in the graph, their number, and that there is no cycle. */
    public boolean repOK() {
        int count = 0;
        for (Map.Entry<Integer, Vertex> entry : vertices.entrySet()) {
            Vertex vertex = entry.getValue();
            if (vertex.id != entry.getKey()) {
                return false;
            }
            for (Vertex next : vertex.successors) {
                if (vertices.get(next.id) != next) {
                    return false;
                }
                count++;
            }
        }
        return count == edges && topologicalOrder().size() == vertices.size();
    }
}
