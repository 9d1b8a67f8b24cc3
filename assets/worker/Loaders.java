package testloom.worker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import testloom.worker.Protocol.Launching;
import testloom.worker.Protocol.Setup;

/**
 * The test frameworks are loaded once and stay warm. The project and its other libraries, which may depend on it, are
 * loaded again for each job, so no static field outlives one. Neither sees the worker's own libraries.
 */
final class Loaders {
    private static final Pattern FRAMEWORK =
            Pattern.compile("(hamcrest(-core|-library|-all)?|assertj-core|mockito-core|mockito-inline|byte-buddy"
                    + "|byte-buddy-agent|objenesis)-\\d.*\\.jar");

    private final URLClassLoader frameworks;
    private final URL[] project;

    Loaders(Setup setup) {
        Stream<String> shared = Stream.concat(setup.libraries().stream().filter(Loaders::isFramework), setup.bridge().stream());
        frameworks = new URLClassLoader(urls(shared), ClassLoader.getPlatformClassLoader()) {
            @Override
            protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                boolean isOurs = name.startsWith("testloom.worker.");
                return isOurs ? Loaders.class.getClassLoader().loadClass(name) : super.loadClass(name, resolve);
            }
        };
        Stream<List<String>> path = Stream.of(setup.testClasses(), setup.classes(), setup.libraries());
        project = urls(path.flatMap(List::stream).filter(entry -> !isFramework(entry)));
    }

    private static boolean isFramework(String entry) {
        return FRAMEWORK.matcher(String.valueOf(Path.of(entry).getFileName())).matches();
    }

    static URL[] urls(Stream<String> entries) {
        return entries.map(Path::of).map(Loaders::url).toArray(URL[]::new);
    }

    private static URL url(Path path) {
        try {
            return path.toUri().toURL();
        } catch (MalformedURLException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    Launching launching() throws ReflectiveOperationException {
        return (Launching) frameworks.loadClass("testloom.bridge.Launch").getConstructor().newInstance();
    }

    /** The classes in {@code own} take the place of the project's. */
    URLClassLoader fresh(Map<String, byte[]> own, Classes classes, Coverage coverage) {
        URLClassLoader loader = new Fresh(project, frameworks, own, classes, coverage);
        loader.setDefaultAssertionStatus(true);
        return loader;
    }

    private static final class Fresh extends URLClassLoader {
        static {
            registerAsParallelCapable();
        }

        private final Map<String, byte[]> own;
        private final Classes classes;
        private final Coverage coverage;

        Fresh(URL[] path, ClassLoader parent, Map<String, byte[]> own, Classes classes, Coverage coverage) {
            super(path, parent);
            this.own = own;
            this.classes = classes;
            this.coverage = coverage;
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            Classes.File file = classes.find(name).orElse(null);
            byte[] bytes = own.get(name);
            if (bytes == null && file == null) {
                return super.findClass(name);
            }
            try {
                bytes = bytes != null ? bytes : file.isTest() ? file.bytes() : coverage.instrumented(name);
            } catch (IOException failure) {
                throw new ClassNotFoundException(name, failure);
            }
            CodeSource source = file == null ? null : new CodeSource(url(file.folder()), (CodeSigner[]) null);
            return defineClass(name, bytes, 0, bytes.length, source);
        }
    }
}
