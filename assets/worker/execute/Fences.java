package testloom.worker;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import testloom.guard.Guard;

/** Makes the JDK call {@link Guard} at the few places through which a program touches the world. */
final class Fences implements ClassFileTransformer {
    static final String GUARD = "testloom/guard/Guard";

    /** The methods are matched with their descriptors. The hook is given the local variable in the slot, if any. */
    private record Fence(String owner, String methods, String hook, int opcode, int slot) {
        Fence(String owner, String methods, String hook) {
            this(owner, "(" + methods + ")\\(.*", hook, Opcodes.NOP, 0);
        }
    }

    private static final List<Fence> ALL = Stream.concat(Stream.of(
            new Fence("java/io/File", "delete|deleteOnExit|create\\w*File|mkdirs?|renameTo|set\\w+", "write"),
            new Fence("java/io/File", "(normalizedList|list|listFiles)\\(.*", "list", Opcodes.ALOAD, 0),
            new Fence("java/io/FileOutputStream", "open", "write"),
            new Fence("java/io/RandomAccessFile", "open\\(Ljava/lang/String;I.*", "access", Opcodes.ILOAD, 2),
            new Fence("java/io/IOException", "<init>\\(Ljava/lang/String;.*", "failed", Opcodes.ALOAD, 1),
            new Fence("java/nio/file/Files", "set\\w+", "write"),
            new Fence("sun/nio/fs/UnixException", "<init>\\(I.*", "errno", Opcodes.ILOAD, 1),
            new Fence("sun/nio/ch/Net", "socket|serverSocket", "connect"),
            new Fence("sun/nio/ch/UnixDomainSockets", "socket", "connect"),
            new Fence("java/net/InetAddress", "getAllByName0|getHostFromNameService|getLocalHost|isReachable", "connect"),
            new Fence("java/net/NetworkInterface", "getNetworkInterfaces|networkInterfaces|getBy\\w+", "connect"),
            new Fence("java/lang/ProcessBuilder", "start", "spawn"),
            new Fence("java/lang/ProcessHandleImpl", "destroyProcess", "spawn"),
            new Fence("java/lang/Runtime", "exit|halt", "exit"),
            new Fence("java/lang/Runtime", "addShutdownHook", "configure"),
            new Fence("java/lang/Runtime", "load(Library)?0\\(Ljava/lang/Class;.*", "load", Opcodes.ALOAD, 1),
            new Fence("java/lang/System", "set(In|Out|Err|Property|Properties|SecurityManager)|clearProperty", "configure"),
            new Fence("java/lang/System", "getenv", "draw"),
            new Fence("java/lang/Thread", "start\\(.*", "start", Opcodes.ALOAD, 0),
            new Fence("java/lang/VirtualThread", "start\\(.*", "start", Opcodes.ALOAD, 0),
            new Fence("java/lang/Thread", "setDefaultUncaughtExceptionHandler", "configure"),
            new Fence("java/util/Locale", "setDefault", "configure"),
            new Fence("java/util/TimeZone", "setDefault", "configure"),
            new Fence("java/util/prefs/Preferences", "userRoot|systemRoot", "write"),
            new Fence("java/util/Random", "next", "draw"),
            new Fence("java/util/concurrent/ThreadLocalRandom", "current", "draw"),
            new Fence("java/security/SecureRandom", "nextBytes", "draw"),
            new Fence("java/math/BigInteger", "(pow|shiftLeft|setBit|flipBit)\\(I\\)L.*", "grow", Opcodes.ILOAD, 1)),
            Stream.of("sun/nio/fs/UnixFileSystemProvider", "sun/nio/fs/WindowsFileSystemProvider").flatMap(owner -> Stream.of(
                    new Fence(owner, "implDelete|copy|move|create\\w+", "write"),
                    new Fence(owner, "new\\w+Channel\\(.*", "open", Opcodes.ALOAD, 2),
                    new Fence(owner, "newDirectoryStream\\(.*", "list", Opcodes.ALOAD, 1)))).toList();
    private static final Set<String> CLOCK_READERS = Set.of("java/time/Clock", "java/time/Clock$SystemClock",
            "java/text/SimpleDateFormat", "java/util/Date", "java/util/GregorianCalendar", "java/util/Random",
            "sun/util/locale/provider/CalendarProviderImpl");
    private static final Set<String> OWNERS =
            Stream.concat(ALL.stream().map(Fence::owner), CLOCK_READERS.stream()).collect(Collectors.toSet());

    private volatile RuntimeException failure;

    /** A fence that cannot be put up is an error: without it, a harmful test could be exported. */
    static void erect() throws UnmodifiableClassException {
        Fences fences = new Fences();
        Class<?>[] classes = OWNERS.stream().flatMap(Fences::load).toArray(Class<?>[]::new);
        Guard.instrumentation.addTransformer(fences, true);
        Guard.instrumentation.retransformClasses(classes);
        Guard.instrumentation.removeTransformer(fences);
        if (fences.failure != null) {
            throw fences.failure;
        }
    }

    private static Stream<Class<?>> load(String name) {
        try {
            return Stream.of(Class.forName(name.replace('/', '.'), false, ClassLoader.getPlatformClassLoader()));
        } catch (ClassNotFoundException ofAnotherSystem) {
            return Stream.empty();
        }
    }

    static boolean readsClock(String owner, String method) {
        return owner.equals("java/lang/System") && (method.equals("currentTimeMillis") || method.equals("nanoTime"));
    }

    @Override
    public byte[] transform(ClassLoader loader, String owner, Class<?> loaded, ProtectionDomain domain, byte[] bytes) {
        if (loaded == null || !OWNERS.contains(owner)) {
            return null;
        }
        try {
            return fenced(owner, new ClassReader(bytes));
        } catch (RuntimeException unreadable) {
            failure = unreadable;
            return null;
        }
    }

    private static byte[] fenced(String owner, ClassReader reader) {
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        List<Fence> own = ALL.stream().filter(it -> it.owner().equals(owner)).toList();
        reader.accept(new ClassVisitor(Opcodes.ASM9, writer) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String type, String generic, String[] thrown) {
                MethodVisitor next = super.visitMethod(access, name, type, generic, thrown);
                List<Fence> fences = own.stream().filter(it -> (name + type).matches(it.methods())).toList();
                return fences.isEmpty() && !CLOCK_READERS.contains(owner) ? next : fenced(next, name, fences);
            }
        }, 0);
        return writer.toByteArray();
    }

    private static MethodVisitor fenced(MethodVisitor next, String name, List<Fence> fences) {
        return new MethodVisitor(Opcodes.ASM9, next) {
            @Override
            public void visitCode() {
                super.visitCode();
                for (Fence fence : fences) {
                    String taken = fence.opcode() == Opcodes.NOP ? "" : fence.opcode() == Opcodes.ILOAD ? "I" : "Ljava/lang/Object;";
                    if (!taken.isEmpty()) {
                        visitVarInsn(fence.opcode(), fence.slot());
                    }
                    visitMethodInsn(Opcodes.INVOKESTATIC, GUARD, fence.hook(), "(" + taken + ")V", false);
                }
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String method, String type, boolean isInterface) {
                super.visitMethodInsn(opcode, readsClock(owner, method) ? GUARD : owner, method, type, isInterface);
            }

            @Override
            public void visitInsn(int opcode) {
                if (opcode == Opcodes.ARETURN && name.equals("currentInstant")) {
                    visitMethodInsn(Opcodes.INVOKESTATIC, GUARD, "instant", "(Ljava/time/Instant;)Ljava/time/Instant;", false);
                }
                super.visitInsn(opcode);
            }
        };
    }
}
