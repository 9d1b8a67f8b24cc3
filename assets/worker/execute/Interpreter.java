package testloom.worker;

import com.google.gson.stream.JsonReader;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** Carries out a search's statements. */
final class Interpreter {
    /** Numbered as in search/test.rs. */
    private static final int NULL = 0;
    private static final int LITERAL = 1;
    private static final int ITEMS = 2;
    private static final MethodType CALL = MethodType.methodType(Object.class, Object[].class);
    private static final Map<String, Class<?>> PRIMITIVES = Map.of("boolean", boolean.class, "byte", byte.class, "short",
            short.class, "int", int.class, "long", long.class, "float", float.class, "double", double.class, "char", char.class);

    /** The types and callables are numbered on from those of earlier definitions. */
    record Definition(List<Catalogue.Type> types, int callables, String holder, Map<String, String> code) {}

    /** The number is that of a type or of a callable. */
    record Statement(int form, int number, Object value, int[] inputs) {}

    private record Binding(String holder, int number) {}

    private final Instrumented loader;
    private final List<Catalogue.Type> types = new ArrayList<>();
    private final List<Class<?>> classes = new ArrayList<>();
    private final List<Binding> bindings = new ArrayList<>();
    private final List<MethodHandle> handles = new ArrayList<>();

    Interpreter(Instrumented loader) {
        this.loader = loader;
    }

    void define(Definition definition) {
        definition.code().forEach((name, file) -> loader.give(name, Base64.getDecoder().decode(file)));
        definition.types().forEach(type -> {
            types.add(type);
            classes.add(null);
        });
        for (int number = 0; number < definition.callables(); number++) {
            bindings.add(new Binding(definition.holder(), number));
            handles.add(null);
        }
    }

    List<Statement> read(JsonReader in) throws IOException {
        List<Statement> test = new ArrayList<>();
        for (in.beginArray(); in.hasNext(); in.endArray()) {
            in.beginArray();
            int form = in.nextInt();
            int number = in.nextInt();
            Object value = form == LITERAL ? literal(types.get(number).shape(), in) : null;
            int[] inputs = new int[4];
            int count = 0;
            for (; in.hasNext(); count++) {
                inputs = count < inputs.length ? inputs : Arrays.copyOf(inputs, 2 * count);
                inputs[count] = in.nextInt();
            }
            test.add(new Statement(form, number, value, Arrays.copyOf(inputs, count)));
        }
        in.endArray();
        return test;
    }

    /** A real comes as its bits. A string is interned, as a literal in source is. */
    private static Object literal(String shape, JsonReader in) throws IOException {
        return switch (shape) {
            case "text" -> in.nextString().intern();
            case "bool" -> Boolean.valueOf(in.nextInt() != 0);
            case "i8" -> Byte.valueOf((byte) in.nextInt());
            case "i16" -> Short.valueOf((short) in.nextInt());
            case "i32" -> Integer.valueOf(in.nextInt());
            case "char" -> Character.valueOf((char) in.nextInt());
            case "f32" -> Float.valueOf((float) Double.longBitsToDouble(in.nextLong()));
            case "f64" -> Double.valueOf(Double.longBitsToDouble(in.nextLong()));
            default -> Long.valueOf(in.nextLong());
        };
    }

    @SuppressWarnings("unchecked")
    Object run(Statement statement, Object[] values) throws Throwable {
        if (statement.form() == NULL || statement.form() == LITERAL) {
            return statement.value();
        }
        int number = statement.number();
        Object[] inputs = new Object[statement.inputs().length];
        for (int at = 0; at < inputs.length; at++) {
            inputs[at] = values[statement.inputs()[at]];
        }
        if (statement.form() != ITEMS) {
            if (handles.get(number) == null) {
                Binding binding = bindings.get(number);
                handles.set(number, MethodHandles.publicLookup().findStatic(load(binding.holder()), "call" + binding.number(), CALL));
            }
            return (Object) handles.get(number).invokeExact(inputs);
        }
        if (classes.get(number) == null) {
            classes.set(number, load(types.get(number).runtime()));
        }
        if (types.get(number).shape().equals("array")) {
            Object array = Array.newInstance(classes.get(number), inputs.length);
            for (int at = 0; at < inputs.length; at++) {
                Array.set(array, at, inputs[at]);
            }
            return array;
        }
        Object made = classes.get(number).getConstructor().newInstance();
        if (made instanceof Collection<?>) {
            ((Collection<Object>) made).addAll(Arrays.asList(inputs));
        }
        for (int at = 0; made instanceof Map<?, ?> && at < inputs.length; at += 2) {
            ((Map<Object, Object>) made).put(inputs[at], inputs[at + 1]);
        }
        return made;
    }

    private Class<?> load(String name) throws ClassNotFoundException {
        return name.endsWith("[]") ? load(name.substring(0, name.length() - 2)).arrayType()
                : PRIMITIVES.containsKey(name) ? PRIMITIVES.get(name) : loader.loadClass(name);
    }
}
