package testloom.worker;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** The literals in some classes, but for those that go into an exception's message. */
record Constants(Set<Long> integers, Set<Double> reals, Set<String> texts) {
    private static final int LONGEST_TEXT = 120;
    /** Of one kind from one method, so that a table does not crowd the others out. */
    private static final int MOST = 150;

    static Constants of(Stream<ClassNode> classes) {
        Constants all = new Constants(new LinkedHashSet<>(), new LinkedHashSet<>(), new LinkedHashSet<>());
        classes.forEach(type -> {
            type.fields.forEach(field -> all.add(field.name.equals("serialVersionUID") ? null : field.value));
            type.methods.forEach(method -> literals(method).stream().distinct().limit(MOST).forEach(all::add));
        });
        return all;
    }

    private static List<Object> literals(MethodNode method) {
        List<Object> found = new ArrayList<>();
        int blockStart = 0;
        for (AbstractInsnNode instruction : method.instructions) {
            int opcode = instruction.getOpcode();
            if (instruction instanceof LdcInsnNode it) {
                found.add(it.cst);
            } else if (instruction instanceof IntInsnNode it && opcode != Opcodes.NEWARRAY) {
                found.add(it.operand);
            } else if (opcode == Opcodes.ATHROW) {
                found.subList(blockStart, found.size()).clear();
            } else if (instruction instanceof JumpInsnNode || opcode >= Opcodes.TABLESWITCH && opcode <= Opcodes.RETURN) {
                found.addAll(Goals.cases(instruction).keySet());
                blockStart = found.size();
            }
        }
        return found;
    }

    private void add(Object value) {
        if (value instanceof Integer || value instanceof Long) {
            integers.add(((Number) value).longValue());
        } else if (value instanceof Number number && Double.isFinite(number.doubleValue())) {
            reals.add(number.doubleValue());
        } else if (value instanceof String text && text.length() <= LONGEST_TEXT) {
            texts.add(text);
        }
    }
}
