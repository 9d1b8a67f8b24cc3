package testloom.worker;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;
import org.objectweb.asm.tree.TryCatchBlockNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Numbers what a search tries to reach in a class and those nested in it: methods, branches and catch blocks. */
final class Goals {
    /** A jump has the branch that it takes and then the other. A switch has its default first. */
    record Branch(int goal, AbstractInsnNode target) {}

    record Method(ClassNode owner, MethodNode code, int entry, Map<AbstractInsnNode, List<Branch>> branches,
            Map<TryCatchBlockNode, Integer> handlers) {}

    /** The subject comes first. */
    final List<ClassNode> family;
    final List<Method> methods = new ArrayList<>();
    int count;

    Goals(List<byte[]> files) {
        family = files.stream().map(Goals::parse).sorted(Comparator.comparing(it -> it.name)).toList();
        for (ClassNode type : family) {
            for (MethodNode code : type.methods) {
                boolean isWritten = ((code.access | type.access) & Opcodes.ACC_SYNTHETIC) == 0 || code.name.startsWith("lambda$");
                if (isWritten && !isImplied(type, code) && code.instructions.size() > 0 && !code.name.equals("<clinit>")) {
                    methods.add(number(type, code));
                }
            }
        }
    }

    /**
     * Whether the compiler gave it to an enum or a record, or it is an empty private constructor. JaCoCo's filters are
     * not asked: they also drop methods that a test should call, such as a record's accessors, and each new executor,
     * which has to number the goals alike, would have to analyse the classes first.
     */
    private static boolean isImplied(ClassNode type, MethodNode code) {
        if ((code.access & Opcodes.ACC_PRIVATE) != 0 && (code.name + code.desc).equals("<init>()V")) {
            // It loads itself, calls its parent's, and returns.
            return Stream.of(code.instructions.toArray()).filter(it -> it.getOpcode() >= 0).count() == 3;
        }
        return (type.access & Opcodes.ACC_ENUM) != 0
                ? (code.name + code.desc).matches("(values\\(\\)|valueOf\\(Ljava/lang/String;\\)).*")
                : Stream.of(code.instructions.toArray()).anyMatch(it -> it instanceof InvokeDynamicInsnNode call
                        && call.bsm.getOwner().equals("java/lang/runtime/ObjectMethods"));
    }

    static ClassNode parse(byte[] file) {
        ClassNode type = new ClassNode();
        new ClassReader(file).accept(type, 0);
        return type;
    }

    private Method number(ClassNode owner, MethodNode code) {
        Method method = new Method(owner, code, count++, new LinkedHashMap<>(), new LinkedHashMap<>());
        for (AbstractInsnNode instruction : code.instructions) {
            List<AbstractInsnNode> targets = targets(instruction);
            if (!targets.isEmpty()) {
                method.branches().put(instruction, targets.stream().map(it -> new Branch(count++, it)).toList());
            }
        }
        Set<LabelNode> seen = new LinkedHashSet<>();
        code.tryCatchBlocks.stream().filter(it -> it.type != null && seen.add(it.handler))
                .forEach(it -> method.handlers().put(it, count++));
        return method;
    }

    private static List<AbstractInsnNode> targets(AbstractInsnNode instruction) {
        if (instruction instanceof JumpInsnNode jump) {
            boolean isConditional = jump.getOpcode() != Opcodes.GOTO && jump.getOpcode() != Opcodes.JSR;
            return isConditional ? List.of(jump.label, jump.getNext()) : List.of();
        }
        LabelNode otherwise = instruction instanceof TableSwitchInsnNode it ? it.dflt
                : instruction instanceof LookupSwitchInsnNode it ? it.dflt : null;
        return otherwise == null ? List.of()
                : Stream.<AbstractInsnNode>concat(Stream.of(otherwise), cases(instruction).values().stream()).distinct().toList();
    }

    /** Those of a switch that do not go to its default. */
    static Map<Integer, LabelNode> cases(AbstractInsnNode instruction) {
        Map<Integer, LabelNode> cases = new LinkedHashMap<>();
        if (instruction instanceof TableSwitchInsnNode table) {
            table.labels.forEach(label -> cases.put(table.min + cases.size(), label));
            cases.values().removeIf(table.dflt::equals);
        } else if (instruction instanceof LookupSwitchInsnNode lookup) {
            lookup.labels.forEach(label -> cases.put(lookup.keys.get(cases.size()), label));
            cases.values().removeIf(lookup.dflt::equals);
        }
        return cases;
    }

    /** The classes that the subject asks an object about. */
    List<String> testedTypes() {
        return methods.stream().flatMap(it -> Stream.of(it.code().instructions.toArray()))
                .filter(it -> it.getOpcode() == Opcodes.INSTANCEOF)
                .map(it -> ((TypeInsnNode) it).desc.replace('/', '.')).distinct().toList();
    }

    /** The types behind which nested classes are handed out. */
    List<String> parentsOfNested() {
        return family.stream().skip(1).flatMap(it -> Stream.concat(Stream.of(it.superName), it.interfaces.stream()))
                .map(it -> it.replace('/', '.')).distinct().toList();
    }
}
