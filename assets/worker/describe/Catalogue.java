package testloom.worker;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.TypeMirror;
import testloom.worker.Protocol.Source;

/**
 * The types and callables that tests are made of. A callable is Java with numbered holes. Each is compiled here into
 * the method that the search calls, so what it runs is what the user's file will say, and is known to compile.
 */
final class Catalogue {
    /** The runtime name is that of the class to make, or of an array's items. */
    record Type(String name, String shape, String runtime, List<Integer> parts, boolean nullable) {}

    static final class Callable {
        String template;
        String name;
        /** One of target, maker, modifier, observer, uninterpreted and unusable. */
        String role;
        List<Integer> parameters = new ArrayList<>();
        List<String> names = new ArrayList<>();
        Integer result;
        /** The first parameter is what it is called on. */
        boolean receiver;
        /** The types of its arguments decide what it means. */
        boolean overloaded;
        /** A subclass may hide it or lack it, so what it is called on needs the exact type. */
        boolean hidable;
        /** It means the same inside another expression. */
        boolean nests;
        /** It is a whole statement, with its own end. */
        boolean block;
        String raises;
        /** The subject's method that it calls. */
        String unit;
    }

    /** Each pair in {@code fits} is a type and one that takes it. The code is class files, in Base64. */
    record Addition(List<Type> types, List<int[]> fits, List<Callable> callables, String holder, Map<String, String> code) {}

    static final List<String> SEQUENCES =
            List.of("java.util.ArrayList", "java.util.LinkedHashSet", "java.util.LinkedList", "java.util.TreeSet");
    static final List<String> MAPS = List.of("java.util.LinkedHashMap", "java.util.TreeMap");
    private static final Pattern HOLE = Pattern.compile("\1(\\d+)\2");

    final String subject;
    private final Mirrors mirrors;
    private final int known;
    private final List<TypeMirror> all = new ArrayList<>();
    private final List<Type> added = new ArrayList<>();
    private final Map<String, Integer> numbers = new HashMap<>();
    private final List<Callable> callables = new ArrayList<>();
    private final Map<String, Integer> places = new HashMap<>();

    Catalogue(Mirrors mirrors, String subject, List<TypeMirror> known) {
        this.mirrors = mirrors;
        this.subject = subject;
        this.known = known.size();
        for (TypeMirror type : known) {
            numbers.putIfAbsent(mirrors.spell(type), all.size());
            all.add(type);
        }
    }

    static String hole(int number) {
        return "\1" + number + "\2";
    }

    int size() {
        return callables.size();
    }

    TypeMirror mirror(int type) {
        return all.get(type);
    }

    Callable callable(int number) {
        return callables.get(number);
    }

    static String shapeOf(String runtimeName) {
        return switch (runtimeName.replace("java.lang.", "")) {
            case "boolean", "Boolean" -> "bool";
            case "byte", "Byte" -> "i8";
            case "short", "Short" -> "i16";
            case "int", "Integer" -> "i32";
            case "long", "Long" -> "i64";
            case "float", "Float" -> "f32";
            case "double", "Double" -> "f64";
            case "char", "Character" -> "char";
            case "String" -> "text";
            default -> "object";
        };
    }

    int type(TypeMirror type) {
        String name = mirrors.spell(type);
        if (numbers.containsKey(name)) {
            return numbers.get(name);
        }
        String runtime = mirrors.runtimeName(type);
        String shape = shapeOf(runtime);
        List<? extends TypeMirror> parts = List.of();
        if (type instanceof ArrayType array) {
            parts = List.of(array.getComponentType());
            shape = "array";
            runtime = mirrors.runtimeName(array.getComponentType());
        } else if ((SEQUENCES.contains(runtime) || MAPS.contains(runtime)) && !Mirrors.arguments(type).isEmpty()) {
            parts = Mirrors.arguments(mirrors.ground(type));
            shape = MAPS.contains(runtime) ? "map" : "sequence";
        }
        List<Integer> partNumbers = parts.stream().map(this::type).toList();
        added.add(new Type(name, shape, runtime, partNumbers, !type.getKind().isPrimitive()));
        numbers.put(name, all.size());
        all.add(type);
        return all.size() - 1;
    }

    /** Gives the callable's number, or null if a test cannot name one of its types. A null result is none. */
    Integer add(Callable callable, List<? extends TypeMirror> parameters, TypeMirror result) {
        if (!parameters.stream().allMatch(mirrors::isVisible)) {
            return null;
        }
        callable.parameters = parameters.stream().map(this::type).toList();
        if (result != null) {
            callable.nests &= mirrors.isVisible(result);
            TypeMirror erased = mirrors.types.erasure(result);
            callable.result = type(mirrors.isVisible(result) ? result
                    : mirrors.isVisible(erased) ? erased : mirrors.type("java.lang.Object"));
        }
        String key = callable.template + callable.parameters + callable.result + callable.role.equals("observer");
        return places.computeIfAbsent(key, absent -> {
            callables.add(callable);
            return callables.size() - 1;
        });
    }

    /** A callable that does not compile becomes unusable, and keeps its number. */
    Addition compile(Compiler compiler, int release, int number) {
        String name = "TestloomCalls" + number;
        while (true) {
            StringBuilder text = new StringBuilder(Mirrors.packageClause(subject) + "public class " + name + " {\n");
            long line = text.toString().lines().count() + 1;
            TreeMap<Long, Callable> lines = new TreeMap<>();
            for (int at = 0; at < callables.size(); at++) {
                if (!callables.get(at).role.equals("unusable")) {
                    String method = method(at, callables.get(at));
                    lines.put(line, callables.get(at));
                    line += method.lines().count();
                    text.append(method);
                }
            }
            Compiler.Output output = compiler.compileThoroughly(new Source(name + ".java", text + "}"), release);
            if (output.errors().isEmpty()) {
                Map<String, String> code = new TreeMap<>();
                output.classes().forEach((it, bytes) -> code.put(it, Base64.getEncoder().encodeToString(bytes)));
                String holder = subject.contains(".") ? Mirrors.packageOf(subject) + "." + name : name;
                return new Addition(added, fits(), callables, holder, code);
            }
            for (Protocol.Diagnostic error : output.errors()) {
                if (lines.floorKey(error.line()) == null) {
                    throw new IllegalStateException("no test compiles beside " + subject + ": " + error.message());
                }
                lines.floorEntry(error.line()).getValue().role = "unusable";
            }
        }
    }

    private String method(int number, Callable callable) {
        StringBuilder text = new StringBuilder("public static java.lang.Object call" + number);
        text.append("(java.lang.Object[] all$) throws java.lang.Throwable {");
        for (int at = 0; at < callable.parameters.size(); at++) {
            String type = mirrors.spell(all.get(callable.parameters.get(at)));
            text.append(" final %s hole$%d = (%1$s) all$[%2$d];".formatted(type, at));
        }
        String code = HOLE.matcher(callable.template).replaceAll("hole\\$$1");
        text.append(callable.result == null ? code + "\n; return null; }\n"
                : mirrors.spell(all.get(callable.result)) + " result$ = " + code + "\n; return result$; }\n");
        return Mirrors.plain(text.toString());
    }

    private List<int[]> fits() {
        List<int[]> pairs = new ArrayList<>();
        for (int value = 0; value < all.size(); value++) {
            for (int wanted = value < known ? known : 0; wanted < all.size(); wanted++) {
                if (value != wanted && isSound(value) && isSound(wanted) && mirrors.fits(all.get(value), all.get(wanted))) {
                    pairs.add(new int[] {value, wanted});
                }
            }
        }
        return pairs;
    }

    /** A type that the compiler could not find would fit anything. */
    private boolean isSound(int type) {
        return mirrors.isVisible(all.get(type));
    }
}
