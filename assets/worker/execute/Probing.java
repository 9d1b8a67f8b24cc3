package testloom.worker;

import java.util.List;
import java.util.Map;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/** Makes the subject tell {@link Trace} which goals it reaches, and how near it comes to the others. It adds no jump. */
final class Probing {
    static final String TRACE = "testloom/worker/Trace";
    static final String OBJECT = "Ljava/lang/Object;";

    private Probing() {}

    /** An instruction or none, then constants, then a call. */
    static InsnList hook(int opcode, String owner, String name, String parameters, int... constants) {
        InsnList code = new InsnList();
        if (opcode != Opcodes.NOP) {
            code.add(new InsnNode(opcode));
        }
        for (int constant : constants) {
            code.add(new LdcInsnNode(constant));
        }
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, owner, name, "(" + parameters + ")V", false));
        return code;
    }

    static void probe(Goals.Method method) {
        InsnList code = method.code().instructions;
        // What stands before each is read before anything is put there.
        method.branches().forEach((instruction, branches) -> {
            if (instruction.getType() != AbstractInsnNode.JUMP_INSN) {
                choice(code, instruction, branches);
            }
        });
        method.branches().forEach((instruction, branches) -> {
            if (instruction.getType() == AbstractInsnNode.JUMP_INSN) {
                jump(code, instruction, branches.get(0).goal());
            }
        });
        method.handlers().forEach((handler, goal) ->
                code.insertBefore(real(handler.handler), hook(Opcodes.NOP, TRACE, "reach", "I", goal)));
        code.insert(hook(Opcodes.NOP, TRACE, "reach", "I", method.entry()));
    }

    private static AbstractInsnNode real(AbstractInsnNode from) {
        return from.getOpcode() < 0 ? real(from.getNext()) : from;
    }

    /** The instruction whose result this one takes, if no jump leads between them. */
    private static AbstractInsnNode producer(AbstractInsnNode instruction) {
        AbstractInsnNode before = instruction.getPrevious();
        return before instanceof LabelNode || before.getType() == AbstractInsnNode.LINE ? producer(before) : before;
    }

    private static void jump(InsnList code, AbstractInsnNode jump, int goal) {
        int opcode = jump.getOpcode();
        AbstractInsnNode before = producer(jump);
        boolean takesOne = opcode <= Opcodes.IFLE || opcode >= Opcodes.IFNULL;
        boolean isCall = takesOne && before instanceof MethodInsnNode;
        if (isCall) {
            code.insertBefore(before, hook(Opcodes.NOP, TRACE, "mark", "I", goal));
        }
        InsnList probe;
        if (opcode >= Opcodes.IFNULL) {
            probe = hook(Opcodes.DUP, TRACE, isCall ? "found" : "absent", OBJECT + "II", opcode - Opcodes.IFNULL, goal);
        } else if (opcode >= Opcodes.IF_ACMPEQ) {
            probe = hook(Opcodes.DUP2, TRACE, "same", OBJECT + OBJECT + "II", opcode - Opcodes.IF_ACMPEQ, goal);
        } else if (opcode >= Opcodes.IF_ICMPEQ) {
            probe = hook(Opcodes.DUP2, TRACE, "integers", "IIII", opcode - Opcodes.IF_ICMPEQ, goal);
        } else if (before.getOpcode() >= Opcodes.LCMP && before.getOpcode() <= Opcodes.DCMPG) {
            int at = before.getOpcode() - Opcodes.LCMP;
            String name = List.of("compare", "compareLow", "compareHigh", "compareLow", "compareHigh").get(at);
            String type = List.of("(JJ)I", "(FF)I", "(FF)I", "(DD)I", "(DD)I").get(at);
            code.set(before, new MethodInsnNode(Opcodes.INVOKESTATIC, TRACE, name, type, false));
            probe = hook(Opcodes.DUP, TRACE, "compared", "III", opcode - Opcodes.IFEQ, goal);
        } else {
            probe = hook(Opcodes.DUP, TRACE, isCall ? "answered" : "integer", "III", opcode - Opcodes.IFEQ, goal);
        }
        code.insertBefore(jump, probe);
    }

    private static void choice(InsnList code, AbstractInsnNode instruction, List<Goals.Branch> branches) {
        Map<Integer, LabelNode> cases = Goals.cases(instruction);
        int[] keys = cases.keySet().stream().mapToInt(it -> it).toArray();
        int[] goals = cases.values().stream()
                .mapToInt(label -> branches.stream().filter(it -> it.target() == label).findFirst().orElseThrow().goal())
                .toArray();
        String[] texts = null;
        // A switch on a string goes by its hash, and each case then loads the string and its own text.
        if (producer(instruction) instanceof MethodInsnNode call && call.owner.equals("java/lang/String")
                && call.name.equals("hashCode")) {
            texts = cases.values().stream()
                    .map(label -> real(label).getNext() instanceof LdcInsnNode it && it.cst instanceof String text ? text : "")
                    .toArray(String[]::new);
            code.insertBefore(call, hook(Opcodes.DUP, TRACE, "hashed", "Ljava/lang/String;"));
        }
        Trace.SWITCHES.add(new Trace.Switch(keys, goals, texts, branches.get(0).goal()));
        code.insertBefore(instruction, hook(Opcodes.DUP, TRACE, "choose", "II", Trace.SWITCHES.size() - 1));
    }
}
