package testloom.worker;

import static testloom.worker.Probing.OBJECT;
import static testloom.worker.Probing.hook;

import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;

/** What every class outside the JDK is made to report: its steps, its paths, what it compares, and its static fields. */
final class Watching {
    private static final String STEPS = "testloom/worker/Steps";
    private static final String COMPARISONS = "testloom/worker/Comparisons";
    private static final String STATICS = "testloom/worker/Statics";
    /** The JDK's ways to take much memory at once. The last argument of each is a length. */
    private static final Pattern ALLOCATES = Pattern.compile("java/(lang/StringB\\w+|io/\\w+(Writer|Reader|Stream)"
            + "|util/(concurrent/)?(Array\\w+|Vector|\\w*Hash\\w+|\\w*Queue|BitSet))\\.<init>\\((L[^;]+;)?I\\)V"
            + "|java/[\\w/]+\\.(repeat|copyOf|ensureCapacity|setLength|allocate\\w*|newInstance)\\([^)]*(?<!\\[)I\\).*");
    /** What these give differs from one machine to the next. */
    private static final Pattern READS_DISK = Pattern.compile("java/(io/File\\.(lastModified|length|get\\w+Space|toURI"
            + "|get(Absolute|Canonical)\\w+)|nio/file/(Files\\.(get\\w+|size|readAttributes)|Path\\.to(\\w+Path|Uri)))\\(.*");

    private Watching() {}

    static void watch(ClassNode type, MethodNode method) {
        InsnList code = method.instructions;
        boolean initialises = method.name.equals("<clinit>");
        Set<LabelNode> passed = new HashSet<>();
        int place = (type.name + method.name + method.desc).hashCode();
        for (AbstractInsnNode instruction : code.toArray()) {
            int opcode = instruction.getOpcode();
            if (initialises) {
                if (opcode == Opcodes.RETURN) {
                    code.insertBefore(instruction, hook(Opcodes.NOP, STEPS, "initialised", ""));
                }
            } else if (instruction instanceof LabelNode label) {
                passed.add(label);
            } else if (instruction instanceof JumpInsnNode jump) {
                if (passed.contains(jump.label)) {
                    code.insertBefore(jump, hook(Opcodes.NOP, STEPS, "step", ""));
                }
                if (opcode == Opcodes.IF_ICMPEQ || opcode == Opcodes.IF_ICMPNE) {
                    code.insertBefore(jump, hook(Opcodes.DUP2, COMPARISONS, "integers", "II"));
                }
                if (opcode != Opcodes.JSR) {
                    place = place * 31 + 17;
                    InsnList probe = hook(Opcodes.NOP, STEPS, "pass", "I", Steps.slot(place));
                    // A plain jump ends a case of a switch, or a side of a branch.
                    code.insertBefore(opcode == Opcodes.GOTO ? jump : jump.getNext(), probe);
                }
            } else if (opcode == Opcodes.NEWARRAY || opcode == Opcodes.ANEWARRAY) {
                code.insertBefore(instruction, hook(Opcodes.DUP, STEPS, "allocate", "I"));
            } else if (instruction instanceof MultiANewArrayInsnNode array) {
                boolean isFlat = array.dims == 1;
                code.insertBefore(instruction, hook(isFlat ? Opcodes.DUP : Opcodes.DUP2, STEPS, "allocate", isFlat ? "I" : "II"));
            } else if (instruction instanceof FieldInsnNode field && !field.owner.startsWith("java/")) {
                field(code, field);
            } else if (instruction instanceof MethodInsnNode call) {
                call(code, call);
            }
        }
        if (code.size() > 0) {
            code.insert(initialises ? hook(Opcodes.NOP, STEPS, "initialise", "")
                    : hook(Opcodes.NOP, STEPS, "enter", "I", Steps.slot(place * 31)));
        }
    }

    private static void field(InsnList code, FieldInsnNode field) {
        boolean mayChange = field.desc.length() > 1 && !field.desc.matches("Ljava/(lang/String|util/regex/Pattern);")
                && !field.name.startsWith("$");
        if (field.getOpcode() == Opcodes.PUTSTATIC) {
            code.insertBefore(field, hook(Opcodes.NOP, STATICS, "touch", "I", Statics.number(field.owner, field.name)));
        } else if (field.getOpcode() == Opcodes.GETSTATIC && mayChange) {
            code.insert(field, hook(Opcodes.NOP, STATICS, "touch", "I", Statics.number(field.owner, field.name)));
        }
    }

    private static void call(InsnList code, MethodInsnNode call) {
        String whole = call.owner + "." + call.name + call.desc;
        int kind = Comparisons.kindOf(call.owner, call.name, call.desc, call.getOpcode() == Opcodes.INVOKESTATIC);
        if (kind >= 0) {
            code.insertBefore(call, hook(Opcodes.DUP2, COMPARISONS, "objects", OBJECT + OBJECT + "I", kind));
        } else if (whole.equals("java/lang/String.indexOf(I)I") || whole.equals("java/lang/String.lastIndexOf(I)I")) {
            code.insertBefore(call, hook(Opcodes.DUP2, COMPARISONS, "letter", "Ljava/lang/String;I"));
        } else if (whole.startsWith("java/lang/String.regionMatches(") || whole.endsWith("/String.startsWith(Ljava/lang/String;I)Z")) {
            call.setOpcode(Opcodes.INVOKESTATIC);
            call.owner = COMPARISONS;
            call.desc = "(Ljava/lang/String;" + call.desc.substring(1);
        } else if (whole.startsWith("java/lang/Thread.sleep(") || whole.startsWith("java/util/concurrent/TimeUnit.sleep(")) {
            code.insertBefore(call, hook(Opcodes.NOP, Fences.GUARD, "sleep", ""));
        } else if (ALLOCATES.matcher(whole).matches()) {
            code.insertBefore(call, hook(Opcodes.DUP, STEPS, "allocate", "I"));
        } else if (READS_DISK.matcher(whole).matches()) {
            code.insert(call, hook(Opcodes.NOP, Fences.GUARD, "draw", ""));
        } else if (Fences.readsClock(call.owner, call.name)) {
            call.owner = Fences.GUARD;
        }
    }
}
