package testloom.worker;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.pitest.bytecode.analysis.ClassTree;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ClassName;
import org.pitest.classpath.ClassloaderByteArraySource;
import org.pitest.mutationtest.build.InterceptorParameters;
import org.pitest.mutationtest.build.MutationInterceptor;
import org.pitest.mutationtest.build.MutationInterceptorFactory;
import org.pitest.mutationtest.build.intercept.equivalent.EqualsPerformanceShortcutFilterFactory;
import org.pitest.mutationtest.build.intercept.equivalent.EquivalentReturnMutationFilter;
import org.pitest.mutationtest.build.intercept.javafeatures.AssertionsFilterFactory;
import org.pitest.mutationtest.build.intercept.javafeatures.ForEachLoopFilterFactory;
import org.pitest.mutationtest.build.intercept.javafeatures.ImplicitNullCheckFilterFactory;
import org.pitest.mutationtest.build.intercept.javafeatures.InlinedFinallyBlockFilterFactory;
import org.pitest.mutationtest.build.intercept.javafeatures.StringSwitchFilterFactory;
import org.pitest.mutationtest.build.intercept.javafeatures.TryWithResourcesFilterFactory;
import org.pitest.mutationtest.build.intercept.timeout.AvoidForLoopCountersFilterFactory;
import org.pitest.mutationtest.config.ReportOptions;
import org.pitest.mutationtest.engine.MutationDetails;
import org.pitest.mutationtest.engine.gregor.GregorMutater;
import org.pitest.mutationtest.engine.gregor.config.Mutator;
import testloom.worker.Protocol.Focus;
import testloom.worker.Protocol.Mutant;

/** The mutants of a class, or of one method and its lambdas, by PIT's default operators. */
final class Mutants {
    /** PIT's filters of mutants that are equivalent, or that are in code which the compiler wrote. */
    private static final List<MutationInterceptorFactory> FILTERS = List.of(
            new InlinedFinallyBlockFilterFactory(),
            new TryWithResourcesFilterFactory(),
            new ImplicitNullCheckFilterFactory(),
            new ForEachLoopFilterFactory(),
            new StringSwitchFilterFactory(),
            new AssertionsFilterFactory(),
            new AvoidForLoopCountersFilterFactory(),
            new EqualsPerformanceShortcutFilterFactory(),
            new EquivalentReturnMutationFilter());

    private final Classes classes;
    private final ClassByteArraySource source;
    private Focus focus;
    private GregorMutater mutater;
    private List<MutationDetails> found;

    Mutants(Classes classes, ClassLoader libraries) {
        this.classes = classes;
        ClassByteArraySource others = new ClassloaderByteArraySource(libraries);
        source = name -> classes.find(name.replace('/', '.')).map(Classes.File::bytes).or(() -> others.getBytes(name));
    }

    List<Mutant> list(Focus wanted) {
        return details(wanted).stream().map(it -> new Mutant(it.getLineNumber(), it.getDescription())).toList();
    }

    byte[] make(Focus wanted, int number) {
        MutationDetails chosen = details(wanted).get(number);
        return stoppable(mutater.getMutation(chosen.getId()).getBytes());
    }

    private List<MutationDetails> details(Focus wanted) {
        if (wanted.equals(focus)) {
            return found;
        }
        if (wanted.method().isEmpty()) {
            classes.include(wanted.className());
        }
        String name = classes.binaryName(wanted.className());
        String lambda = "lambda$" + wanted.method().replace("<init>", "new") + "$";
        mutater = new GregorMutater(source, it -> wanted.method().isEmpty() ? !it.getName().equals("<clinit>")
                : it.getName().equals(wanted.method()) || it.getName().startsWith(lambda), Mutator.newDefaults());
        Optional<ClassTree> tree = classes.find(name).map(file -> ClassTree.fromBytes(file.bytes()));
        Collection<MutationDetails> all = new ArrayList<>();
        if (tree.isPresent()) {
            all.addAll(mutater.findMutations(ClassName.fromString(name)));
            all.removeIf(it -> it.getLineNumber() < wanted.firstLine() || it.getLineNumber() > wanted.lastLine());
            InterceptorParameters parameters =
                    new InterceptorParameters(null, new ReportOptions(), null, source, null, null, null);
            for (MutationInterceptorFactory factory : FILTERS) {
                MutationInterceptor filter = factory.createInterceptor(parameters);
                filter.begin(tree.get());
                all = filter.intercept(all, mutater);
                filter.end();
            }
        }
        found = List.copyOf(all);
        focus = wanted;
        return found;
    }

    /** Lets a mutant that loops be stopped at a jump or a call, which saves starting a new JVM. */
    private static byte[] stoppable(byte[] bytes) {
        ClassWriter writer = new ClassWriter(0);
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                return new MethodVisitor(api, super.visitMethod(access, name, type, generic, thrown)) {
                    @Override
                    public void visitCode() {
                        super.visitCode();
                        visitMethodInsn(Opcodes.INVOKESTATIC, Hooks.NAME, "tick", "()V", false);
                    }

                    @Override
                    public void visitJumpInsn(int opcode, Label label) {
                        visitMethodInsn(Opcodes.INVOKESTATIC, Hooks.NAME, "tick", "()V", false);
                        super.visitJumpInsn(opcode, label);
                    }
                };
            }
        }, 0);
        return writer.toByteArray();
    }
}
