package testloom.worker;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IMethodCoverage;
import org.jacoco.core.data.ExecutionDataStore;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** What a search has to know of its goals: where they are, what they depend on, and which are JaCoCo's branches. */
final class Layout {
    /** A method. Its key is that of {@link Catalogue.Callable#unit}. */
    record Unit(String key, String name, int first, int last, int entry, Set<Integer> calls) {}

    static final class Goal {
        int unit;
        int line;
        /** The line that it leads to. */
        int leads;
        boolean counted;
        /** A test can reach it without passing another goal. */
        boolean root;
        final Set<Integer> parents = new TreeSet<>();
    }

    record Facts(List<Unit> units, List<Goal> goals, Constants own, Constants nearby) {}

    private final Goals goals;
    private final Classes classes;
    private final List<Goal> all = new ArrayList<>();
    private final Map<String, List<Integer>> named = new HashMap<>();

    Layout(Goals goals, Classes classes) {
        this.goals = goals;
        this.classes = classes;
        Stream.generate(Goal::new).limit(goals.count).forEach(all::add);
        for (int at = 0; at < goals.methods.size(); at++) {
            MethodNode code = goals.methods.get(at).code();
            named.computeIfAbsent(code.name + code.desc, absent -> new ArrayList<>()).add(at);
        }
    }

    Facts facts(String subject) throws IOException {
        CoverageBuilder builder = new CoverageBuilder();
        for (byte[] file : classes.family(subject)) {
            new Analyzer(new ExecutionDataStore(), builder).analyzeClass(file, subject);
        }
        Map<String, IMethodCoverage> measured = new HashMap<>();
        builder.getClasses().forEach(type ->
                type.getMethods().forEach(it -> measured.put(type.getName() + it.getName() + it.getDesc(), it)));
        List<Unit> units = new ArrayList<>();
        for (Goals.Method method : goals.methods) {
            units.add(unit(units.size(), method, measured.get(method.owner().name + method.code().name + method.code().desc)));
        }
        Set<String> neighbours = new LinkedHashSet<>();
        for (ClassNode type : goals.family) {
            neighbours.add(type.superName);
            type.methods.forEach(code -> code.instructions.forEach(it -> {
                if (it instanceof MethodInsnNode call) {
                    neighbours.add(call.owner);
                }
            }));
        }
        goals.family.forEach(type -> neighbours.remove(type.name));
        Stream<ClassNode> nearby = neighbours.stream().filter(java.util.Objects::nonNull)
                .flatMap(name -> classes.find(name.replace('/', '.')).stream()).map(file -> Goals.parse(file.bytes()));
        return new Facts(units, all, Constants.of(goals.family.stream()), Constants.of(nearby));
    }

    private Unit unit(int number, Goals.Method method, IMethodCoverage measured) {
        MethodNode code = method.code();
        Flow flow = new Flow(method);
        Set<Integer> calls = new TreeSet<>();
        place(method.entry(), number, flow.line(0), flow.line(0), Set.of());
        all.get(method.entry()).root = (code.access & Opcodes.ACC_PRIVATE) == 0;
        method.handlers().forEach((handler, goal) -> {
            int line = flow.line(code.instructions.indexOf(handler.handler));
            place(goal, number, line, line, flow.controls(code.instructions.indexOf(handler.start)));
        });
        Map<Integer, Integer> counted = new HashMap<>();
        // Backwards, because of a switch on strings JaCoCo counts only the last of the jumps on its line.
        for (int at = code.instructions.size() - 1; at >= 0; at--) {
            AbstractInsnNode instruction = code.instructions.get(at);
            int line = flow.line(at);
            for (Goals.Branch branch : method.branches().getOrDefault(instruction, List.of())) {
                place(branch.goal(), number, line, flow.line(code.instructions.indexOf(branch.target())), flow.controls(at));
                int limit = measured == null ? 0 : measured.getLine(line).getBranchCounter().getTotalCount();
                // Without line numbers, all of a method's branches are on one.
                limit = line == 0 && measured != null ? measured.getBranchCounter().getTotalCount() : limit;
                all.get(branch.goal()).counted = counted.merge(line, 1, Integer::sum) <= limit;
            }
            for (int callee : callees(instruction)) {
                calls.add(callee);
                all.get(goals.methods.get(callee).entry()).parents.addAll(flow.controls(at));
            }
        }
        String owner = method.owner().name.replace('/', '.');
        List<String> parameters = Stream.of(Type.getArgumentTypes(code.desc)).map(Type::getClassName).toList();
        String name = code.name.equals("<init>") ? simple(owner)
                : (method.owner() == goals.family.get(0) ? "" : simple(owner) + ".") + code.name;
        String shown = parameters.stream().map(Layout::simple).collect(Collectors.joining(", ", name + "(", ")"));
        String key = owner + "." + code.name + "(" + String.join(",", parameters) + ")";
        return new Unit(key, shown, flow.firstLine(), flow.lastLine(), method.entry(), calls);
    }

    private static String simple(String name) {
        return name.replaceAll(".*[.$](?=\\D)", "");
    }

    private void place(int number, int unit, int line, int leads, Set<Integer> parents) {
        Goal goal = all.get(number);
        goal.unit = unit;
        goal.line = line;
        goal.leads = leads;
        goal.parents.addAll(parents);
    }

    private List<Integer> callees(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode call) {
            boolean isVirtual = call.getOpcode() != Opcodes.INVOKESTATIC && call.getOpcode() != Opcodes.INVOKESPECIAL;
            return named.getOrDefault(call.name + call.desc, List.of()).stream().filter(it -> {
                ClassNode owner = goals.methods.get(it).owner();
                return owner.name.equals(call.owner)
                        || isVirtual && (call.owner.equals(owner.superName) || owner.interfaces.contains(call.owner));
            }).toList();
        }
        return instruction instanceof InvokeDynamicInsnNode lambda && lambda.bsmArgs.length > 1
                && lambda.bsmArgs[1] instanceof Handle body
                ? named.getOrDefault(body.getName() + body.getDesc(), List.of()) : List.of();
    }
}
