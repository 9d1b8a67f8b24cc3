package testloom.worker;

import com.sun.source.util.JavacTask;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringWriter;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import javax.tools.Diagnostic.Kind;
import javax.tools.DiagnosticListener;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;
import testloom.worker.Protocol.Diagnostic;
import testloom.worker.Protocol.Setup;
import testloom.worker.Protocol.Source;

/** Compiles in memory, against the project. */
final class Compiler {
    private static final List<String> OPTIONS = List.of("-g", "-proc:none", "-nowarn", "-Xmaxerrs", "20");
    /** With {@code -parameters}, the compiler also reads the names of parameters from class files. */
    private static final List<String> THOROUGH =
            List.of("-proc:none", "-nowarn", "-parameters", "-Xmaxerrs", "9999", "-XDshould-stop.ifError=FLOW");
    /** JUnit 5 needs it. */
    private static final int OLDEST_RELEASE = 8;

    /** The classes are under their binary names. */
    record Output(Map<String, byte[]> classes, List<Diagnostic> errors) {}

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files;
    /** One test meets many mutants in a row. */
    private List<Source> lastSources = List.of();
    private Output last = new Output(Map.of(), List.of());

    Compiler(Setup setup, List<String> junit) throws IOException {
        files = javac.getStandardFileManager(null, Locale.ROOT, StandardCharsets.UTF_8);
        Stream<List<String>> path = Stream.of(setup.testClasses(), setup.classes(), setup.libraries(), junit);
        files.setLocationFromPaths(StandardLocation.CLASS_PATH, path.flatMap(List::stream).map(Path::of).toList());
        files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of());
    }

    Output compile(List<Source> sources) {
        if (!sources.equals(lastSources)) {
            last = sources.isEmpty() ? new Output(Map.of(), List.of()) : compileAnew(sources, OPTIONS);
            lastSources = sources;
        }
        return last;
    }

    /** With every error, however many, and with only what that version of Java has. */
    Output compileThoroughly(Source source, int release) {
        List<String> options = new ArrayList<>(THOROUGH);
        if (release < Runtime.version().feature()) {
            options.addAll(List.of("--release", String.valueOf(Math.max(release, OLDEST_RELEASE))));
        }
        return compileAnew(List.of(source), options);
    }

    /** For reading a source's types. It goes on after an error. */
    JavacTask analysis(Source source, DiagnosticListener<JavaFileObject> listener) {
        return (JavacTask) javac.getTask(new StringWriter(), files, listener, THOROUGH, null, List.of(sourceFile(source)));
    }

    private Output compileAnew(List<Source> sources, List<String> options) {
        Output output = new Output(new HashMap<>(), new ArrayList<>());
        DiagnosticListener<JavaFileObject> listener = found -> {
            if (found.getKind() == Kind.ERROR) {
                output.errors().add(new Diagnostic(Math.max(found.getLineNumber(), 0), found.getMessage(Locale.ROOT)));
            }
        };
        JavaFileManager inMemory = new ForwardingJavaFileManager<>(files) {
            @Override
            public JavaFileObject getJavaFileForOutput(
                    Location location, String name, JavaFileObject.Kind kind, FileObject sibling) {
                return classFile(name, output.classes());
            }
        };
        StringWriter trouble = new StringWriter();
        List<JavaFileObject> units = sources.stream().map(Compiler::sourceFile).toList();
        // Source that is nested too deeply overflows the compiler's stack, with no diagnostic.
        if (!javac.getTask(trouble, inMemory, listener, options, null, units).call() && output.errors().isEmpty()) {
            output.errors().add(new Diagnostic(0, trouble.toString().strip().lines().findFirst().orElse("failed")));
        }
        return output;
    }

    private static JavaFileObject sourceFile(Source source) {
        return new SimpleJavaFileObject(Path.of("/", source.path()).toUri(), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreErrors) {
                return source.text();
            }
        };
    }

    private static JavaFileObject classFile(String name, Map<String, byte[]> classes) {
        return new SimpleJavaFileObject(URI.create("memory:///class"), JavaFileObject.Kind.CLASS) {
            @Override
            public OutputStream openOutputStream() {
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() {
                        classes.put(name, toByteArray());
                    }
                };
            }
        };
    }
}
