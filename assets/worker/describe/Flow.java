package testloom.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LineNumberNode;

/**
 * Which goals decide whether each instruction of a method runs: control dependence (Ferrante, Ottenstein and Warren,
 * 1987), with post-dominators found as Cooper, Harvey and Kennedy (2001) find dominators.
 */
final class Flow {
    private final InsnList code;
    private final int exit;
    private final int[] lines;
    private final List<int[]> successors = new ArrayList<>();
    private final List<Set<Integer>> controls = new ArrayList<>();
    /** The nearest instruction on every way from each to the exit; -1 where there is no way. */
    private final int[] after;

    Flow(Goals.Method method) {
        code = method.code().instructions;
        exit = code.size();
        lines = new int[exit];
        for (int at = 0, line = 0; at < exit; at++) {
            line = code.get(at) instanceof LineNumberNode it ? it.line : line;
            lines[at] = line;
            successors.add(successors(at, method));
            controls.add(new TreeSet<>());
        }
        after = postDominators();
        control(0, exit, method.entry());
        method.handlers().forEach((handler, goal) -> control(code.indexOf(handler.handler), exit, goal));
        method.branches().forEach((jump, branches) -> branches.forEach(
                branch -> control(code.indexOf(branch.target()), after[code.indexOf(jump)], branch.goal())));
        controls.stream().filter(Set::isEmpty).forEach(it -> it.add(method.entry()));
    }

    Set<Integer> controls(int at) {
        return controls.get(at);
    }

    /** That of the first real instruction from this place on. */
    int line(int from) {
        int at = from;
        while (at < exit - 1 && code.get(at).getOpcode() < 0) {
            at++;
        }
        return lines[at];
    }

    int firstLine() {
        return line(0);
    }

    int lastLine() {
        return Arrays.stream(lines).max().orElse(0);
    }

    private int[] successors(int at, Goals.Method method) {
        AbstractInsnNode instruction = code.get(at);
        int opcode = instruction.getOpcode();
        if (method.branches().containsKey(instruction)) {
            return method.branches().get(instruction).stream().mapToInt(it -> code.indexOf(it.target())).toArray();
        }
        boolean ends = opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN || opcode == Opcodes.ATHROW;
        return new int[] {ends ? exit : instruction instanceof JumpInsnNode jump ? code.indexOf(jump.label) : at + 1};
    }

    private void control(int from, int until, int goal) {
        for (int at = from; at >= 0 && at != until && at != exit; at = after[at]) {
            controls.get(at).add(goal);
        }
    }

    private int[] postDominators() {
        List<Integer> order = postOrderFromExit();
        int[] rank = new int[exit + 1];
        int[] found = new int[exit + 1];
        Arrays.fill(found, -1);
        found[exit] = exit;
        for (int at = 0; at < order.size(); at++) {
            rank[order.get(at)] = at;
        }
        for (boolean changed = true; changed;) {
            changed = false;
            for (int at = order.size() - 2; at >= 0; at--) {
                int node = order.get(at);
                int common = -1;
                for (int next : successors.get(node)) {
                    for (int other = next; found[next] >= 0 && common != other;) {
                        common = common < 0 ? other : rank[common] < rank[other] ? found[common] : common;
                        other = rank[other] < rank[common] ? found[other] : other;
                    }
                }
                changed |= found[node] != common;
                found[node] = common;
            }
        }
        return found;
    }

    private List<Integer> postOrderFromExit() {
        List<List<Integer>> before = new ArrayList<>();
        for (int at = 0; at <= exit; at++) {
            before.add(new ArrayList<>());
        }
        for (int at = 0; at < exit; at++) {
            for (int next : successors.get(at)) {
                before.get(next).add(at);
            }
        }
        List<Iterator<Integer>> unvisited = before.stream().map(List::iterator).toList();
        List<Integer> order = new ArrayList<>();
        boolean[] seen = new boolean[exit + 1];
        for (Deque<Integer> path = new ArrayDeque<>(List.of(exit)); !path.isEmpty();) {
            if (!unvisited.get(path.peek()).hasNext()) {
                order.add(path.pop());
                continue;
            }
            int next = unvisited.get(path.peek()).next();
            if (!seen[next]) {
                seen[next] = true;
                path.push(next);
            }
        }
        return order;
    }
}
