package testloom.worker;

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.util.ElementFilter;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import testloom.worker.Protocol.Source;

/**
 * Tells a search what a test of a class can say, and what a model's tests say. It asks the compiler, and runs none of
 * the project's code. The other side is search/java/mod.rs.
 */
final class Describer {
    /** The types are those that the search knows, in its order. Each test is a list of statements. */
    record Draft(String subject, List<String> types, List<String> imports, List<List<String>> tests,
            boolean uninterpreted, int number) {}

    /** With a problem, the class cannot be tested at all. */
    record Description(String problem, Layout.Facts layout, Catalogue.Addition addition, List<String> warnings) {}

    private static final List<String> USUAL_IMPORTS = List.of("java.util.*", "java.util.function.*", "java.io.*",
            "java.math.*", "java.text.*", "java.time.*", "static org.junit.jupiter.api.Assertions.*");

    private final Classes classes;
    private final Compiler compiler;

    Describer(Classes classes, Compiler compiler) {
        this.classes = classes;
        this.compiler = compiler;
    }

    Description describe(String subject) throws IOException {
        if (!classes.include(subject)) {
            return refusal("it is not on the class path");
        }
        int version = version(subject);
        if (version > Runtime.version().feature()) {
            return refusal("it was compiled for Java " + version + ", and the JDK is " + Runtime.version().feature()
                    + "; name a newer one with --jdk");
        }
        JavacTask task = compiler.analysis(new Source("Start.java", "class TestloomStart {}"), ignored -> {});
        task.analyze();
        Mirrors mirrors = new Mirrors(task, subject);
        TypeElement type = mirrors.element(subject);
        if (type == null || !mirrors.isVisible(type)) {
            return refusal("it is private, so no test can name it; search the class around it");
        }
        Catalogue catalogue = new Catalogue(mirrors, subject, List.of());
        Goals goals = new Goals(classes.family(subject));
        List<String> warnings = new Discovery(mirrors, catalogue, new Heirs(classes), goals).explore(type);
        Layout.Facts facts = new Layout(goals, classes).facts(subject);
        return new Description(null, facts, catalogue.compile(compiler, version, 0), warnings);
    }

    private int version(String subject) {
        return Classes.javaVersion(classes.find(subject).orElseThrow().bytes());
    }

    private static Description refusal(String why) {
        return new Description(why, null, null, null);
    }

    Reading.Result read(Draft draft) throws IOException {
        classes.include(draft.subject());
        StringBuilder text = new StringBuilder(Mirrors.packageClause(draft.subject()));
        draft.imports().forEach(it -> text.append("import ").append(it).append(";\n"));
        USUAL_IMPORTS.forEach(it -> text.append("import ").append(it).append(";\n"));
        text.append("import static ").append(draft.subject().replace('$', '.')).append(".*;\nclass TestloomReply {\n");
        for (int at = 0; at < draft.types().size(); at++) {
            text.append(Mirrors.plain(draft.types().get(at))).append(" known$").append(at).append(";\n");
        }
        for (int at = 0; at < draft.tests().size(); at++) {
            text.append("void test$").append(at).append("() throws Throwable {\n");
            text.append(String.join("\n", draft.tests().get(at))).append("\n}\n");
        }
        DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
        JavacTask task = compiler.analysis(new Source("Reply.java", text.append("}").toString()), found);
        CompilationUnitTree unit = task.parse().iterator().next();
        TypeElement holder = ElementFilter.typesIn(task.analyze()).iterator().next();
        Mirrors mirrors = new Mirrors(task, draft.subject());
        List<VariableElement> known = ElementFilter.fieldsIn(holder.getEnclosedElements());
        Catalogue catalogue = new Catalogue(mirrors, draft.subject(), known.stream().map(it -> it.asType()).toList());
        List<Diagnostic<?>> errors = new ArrayList<>(found.getDiagnostics());
        errors.removeIf(it -> it.getKind() != Diagnostic.Kind.ERROR);
        Reading reading = new Reading(new Quoting(task, unit, text.toString(), mirrors), catalogue, errors, draft);
        return reading.read(() -> catalogue.compile(compiler, version(draft.subject()), draft.number()));
    }
}
