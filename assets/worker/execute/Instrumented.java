package testloom.worker;

import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.HashMap;
import java.util.Map;
import org.objectweb.asm.ClassTooLargeException;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.tree.ClassNode;

/** Loads the project and its libraries for a search, each class watched and the subject's probed too. */
final class Instrumented extends URLClassLoader {
    static int loaded;

    private final Map<String, byte[]> given = new HashMap<>();
    private final Map<String, byte[]> probed = new HashMap<>();

    Instrumented(URL[] path, Goals goals) {
        super(path, ClassLoader.getPlatformClassLoader());
        goals.methods.forEach(Probing::probe);
        goals.family.forEach(type -> probed.put(type.name.replace('/', '.'), watched(type)));
    }

    void give(String name, byte[] file) {
        given.put(name, file);
    }

    private static byte[] watched(ClassNode type) {
        type.methods.forEach(method -> Watching.watch(type, method));
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        type.accept(writer);
        return writer.toByteArray();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        return name.startsWith("testloom.worker.") ? Class.forName(name) : super.loadClass(name, resolve);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = probed.get(name);
        if (bytes == null) {
            bytes = given.containsKey(name) ? given.get(name) : read(name);
            try {
                bytes = watched(Goals.parse(bytes));
            } catch (MethodTooLargeException | ClassTooLargeException | IllegalArgumentException unwatchable) {
                // It runs as it is, under the watchdog alone.
            }
        }
        loaded++;
        return defineClass(name, bytes, 0, bytes.length);
    }

    private byte[] read(String name) throws ClassNotFoundException {
        try (InputStream file = getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            return file.readAllBytes();
        } catch (IOException failure) {
            throw new ClassNotFoundException(name, failure);
        }
    }
}
