package testloom.worker;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.lang.model.element.Element;
import javax.lang.model.element.ElementKind;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.element.VariableElement;
import javax.lang.model.type.ArrayType;
import javax.lang.model.type.DeclaredType;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.lang.model.util.ElementFilter;

/** Fills a catalogue: the subject's members, then ways to make and change what they take, and so on outwards. */
final class Discovery {
    private static final int DEPTH = 4;
    /** Beyond the subject's own. */
    private static final int MOST_CALLABLES = 900;
    private static final int MOST_HEIRS = 10;
    private static final int MOST_FACTORIES = 3;
    private static final int MOST_MAKERS = 30;
    private static final int MOST_MODIFIERS = 40;
    private static final int MOST_OBSERVERS = 16;
    private static final Pattern GETTER = Pattern.compile("(get|is|has)[A-Z].*|size|length|count|toString");
    private static final Pattern NO_USE = Pattern.compile("wait|notify(All)?|getClass|finalize|getAnd.*");
    /** What these give differs from one run or machine to the next. */
    private static final Pattern UNSTEADY =
            Pattern.compile("now|random.*|getDefault|default.*|system.*|current.*|getInstanceStrong|getAvailable.*");
    private static final Pattern JDK_MODIFIER = Pattern.compile("set[A-Z].*|put|add|append|flip|mark");
    /** Where the JDK's abstract types come from. */
    private static final Map<String, String> SOURCES = Map.ofEntries(
            Map.entry("java.io.Reader", "java.io.StringReader"),
            Map.entry("java.io.Writer", "java.io.StringWriter"),
            Map.entry("java.io.InputStream", "java.io.ByteArrayInputStream"),
            Map.entry("java.io.OutputStream", "java.io.ByteArrayOutputStream"),
            Map.entry("java.io.DataInput", "java.io.DataInputStream"),
            Map.entry("java.io.DataOutput", "java.io.DataOutputStream"),
            Map.entry("java.lang.Appendable", "java.lang.StringBuilder"),
            Map.entry("java.lang.CharSequence", "java.lang.StringBuilder"),
            Map.entry("java.lang.Readable", "java.io.StringReader"),
            Map.entry("java.lang.Number", "java.math.BigDecimal"),
            Map.entry("java.nio.charset.Charset", "java.nio.charset.StandardCharsets"),
            Map.entry("java.text.DateFormat", "java.text.SimpleDateFormat"),
            Map.entry("java.text.Format", "java.text.SimpleDateFormat java.text.DecimalFormat java.text.MessageFormat"),
            Map.entry("java.time.ZoneId", "java.time.ZoneOffset"),
            Map.entry("java.time.temporal.TemporalAccessor", "java.time.LocalDateTime java.time.Instant"),
            Map.entry("java.time.temporal.Temporal", "java.time.LocalDateTime java.time.Instant"),
            Map.entry("java.time.temporal.TemporalUnit", "java.time.temporal.ChronoUnit"),
            Map.entry("java.util.Calendar", "java.util.GregorianCalendar"),
            Map.entry("java.util.Enumeration", "java.util.Collections"),
            Map.entry("java.util.Map$Entry", "java.util.AbstractMap$SimpleEntry"),
            Map.entry("java.util.TimeZone", "java.util.SimpleTimeZone"));

    private record Need(TypeMirror type, int depth) {}

    private final Mirrors mirrors;
    private final Catalogue catalogue;
    private final Members members;
    private final Stubs stubs;
    private final Heirs heirs;
    private final Goals goals;
    private final Deque<Need> needs = new ArrayDeque<>();
    private final Set<String> seen = new HashSet<>();

    Discovery(Mirrors mirrors, Catalogue catalogue, Heirs heirs, Goals goals) {
        this.mirrors = mirrors;
        this.catalogue = catalogue;
        this.heirs = heirs;
        this.goals = goals;
        members = new Members(mirrors, catalogue);
        stubs = new Stubs(mirrors, catalogue, members);
    }

    /** Gives warnings. */
    List<String> explore(TypeElement subject) {
        Stream.of("String", "Integer", "Long", "Double", "Boolean", "Character")
                .forEach(name -> catalogue.type(mirrors.type("java.lang." + name)));
        List<String> warnings = new ArrayList<>();
        attempt(() -> targets(subject), warnings);
        int own = catalogue.size();
        for (int at = 0; at < own; at++) {
            Catalogue.Callable callable = catalogue.callable(at);
            attempt(() -> surround(callable), warnings);
        }
        goals.testedTypes().stream().map(mirrors::element).filter(it -> it != null && mirrors.isVisible(it))
                .forEach(type -> attempt(() -> need(mirrors.instance(type, null), 2), warnings));
        for (int done = 0, depth = 1; depth <= DEPTH; depth++) {
            for (; done < catalogue.size(); done++) {
                for (int parameter : catalogue.callable(done).parameters) {
                    need(catalogue.mirror(parameter), depth);
                }
            }
            while (!needs.isEmpty() && catalogue.size() < own + MOST_CALLABLES) {
                Need need = needs.remove();
                attempt(() -> provide(need.type(), need.depth()), warnings);
            }
        }
        return warnings.stream().distinct().limit(3).toList();
    }

    /** The compiler throws when a signature names a class that is not there. */
    private static void attempt(Runnable step, List<String> warnings) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            if (!failure.getClass().getSimpleName().equals("CompletionFailure")) {
                throw failure;
            }
            warnings.add("some calls are left out: " + failure.getMessage());
        }
    }

    private void targets(TypeElement type) {
        DeclaredType instance = mirrors.instance(type, null);
        int inherited = 0;
        for (Element member : members.of(type)) {
            boolean isOwn = member.getEnclosingElement().equals(type);
            if (member instanceof TypeElement nested && isOwn) {
                targets(nested);
            } else if (member instanceof ExecutableElement call && isOwn && !isAbstractConstructor(call)) {
                members.call(instance, call, null, "target");
            } else if (member instanceof ExecutableElement call && isInherited(call) && inherited++ < MOST_MODIFIERS) {
                members.call(instance, call, null, "modifier");
            } else if (member instanceof VariableElement field && isOwn && !field.getModifiers().contains(Modifier.FINAL)) {
                members.write(instance, field);
            }
        }
    }

    private boolean isInherited(ExecutableElement call) {
        return call.getKind() == ElementKind.METHOD && !Members.isStatic(call)
                && !call.getEnclosingElement().toString().matches("java\\.lang\\.(Object|Enum|Throwable)");
    }

    private static boolean isAbstractConstructor(ExecutableElement call) {
        return call.getKind() == ElementKind.CONSTRUCTOR
                && call.getEnclosingElement().getModifiers().contains(Modifier.ABSTRACT);
    }

    /** What a test can ask of the objects that a target touches, and what it can do with a hidden class's. */
    private void surround(Catalogue.Callable callable) {
        Stream.concat(callable.parameters.stream(), Stream.ofNullable(callable.result))
                .map(catalogue::mirror).toList().forEach(this::observers);
        TypeMirror result = callable.result == null ? null : catalogue.mirror(callable.result);
        if (result instanceof DeclaredType type && !mirrors.runtimeName(type).equals("java.lang.Object")
                && goals.parentsOfNested().stream().map(mirrors::element).filter(Objects::nonNull)
                        .anyMatch(it -> mirrors.fits(mirrors.types.erasure(it.asType()), mirrors.types.erasure(type)))
                && seen.add("returned " + mirrors.spell(type))) {
            ElementFilter.methodsIn(members.of(Mirrors.elementOf(type))).stream()
                    .filter(this::isInherited).limit(MOST_MODIFIERS)
                    .forEach(method -> members.call((DeclaredType) mirrors.ground(type), method, null, "modifier"));
        }
    }

    private void observers(TypeMirror mirror) {
        if (!(mirror instanceof DeclaredType type) || isLiteral(type) || !seen.add("observed " + mirrors.spell(type))) {
            return;
        }
        TypeElement element = Mirrors.elementOf(type);
        Set<String> fields = new HashSet<>();
        ElementFilter.fieldsIn(element.getEnclosedElements()).forEach(it -> fields.add(it.toString()));
        boolean isJdk = mirrors.isJdk(element);
        int count = 0;
        for (Element member : members.of(element)) {
            String name = member.getSimpleName().toString();
            if (Members.isStatic(member) || NO_USE.matcher(name).matches() || mirrors.elements.isDeprecated(member)) {
                continue;
            }
            if (member instanceof VariableElement field && isPlain(field.asType()) && count++ < MOST_OBSERVERS) {
                members.read(type, field, "observer");
            } else if (member instanceof ExecutableElement call && call.getParameters().isEmpty()
                    && !(isBare(call) && !element.getModifiers().contains(Modifier.ABSTRACT))
                    && (isJdk ? name.matches("size|toString|getTime|getIndex") : GETTER.matcher(name).matches() || fields.contains(name))
                    && (name.equals("toString") || isPlain(call.getReturnType()) && count++ < MOST_OBSERVERS)) {
                members.call(type, call, null, "observer");
            }
        }
    }

    private static boolean isBare(ExecutableElement call) {
        return call.getEnclosingElement().toString().matches("java\\.lang\\.(Object|Enum)");
    }

    private boolean isLiteral(TypeMirror type) {
        return !Catalogue.shapeOf(mirrors.runtimeName(type)).equals("object");
    }

    /** Whether an assertion can spell its values. */
    private boolean isPlain(TypeMirror type) {
        return type instanceof ArrayType array ? isLiteral(array.getComponentType())
                : isLiteral(type) || type.getKind() == TypeKind.TYPEVAR
                        || type.getKind() == TypeKind.DECLARED && Mirrors.elementOf(type).getKind() == ElementKind.ENUM;
    }

    private void need(TypeMirror type, int depth) {
        if (mirrors.isVisible(type) && !isLiteral(type) && seen.add(mirrors.spell(type))) {
            catalogue.type(type);
            needs.add(new Need(type, depth));
        }
    }

    private void provide(TypeMirror wanted, int depth) {
        if (wanted instanceof ArrayType array) {
            need(array.getComponentType(), depth);
            return;
        }
        TypeElement element = Mirrors.elementOf(wanted);
        String name = mirrors.runtimeName(wanted);
        if (name.equals("java.lang.Class")) {
            Stream.of(Mirrors.arguments(mirrors.ground(wanted)).stream(),
                    Stream.of(catalogue.subject, "java.lang.String", "java.lang.Integer", "java.util.List").map(mirrors::type),
                    Stream.of(mirrors.types.getPrimitiveType(TypeKind.INT), mirrors.types.getArrayType(mirrors.type("java.lang.String"))))
                    .<TypeMirror>flatMap(it -> it).forEach(members::literal);
            return;
        }
        if (name.startsWith("java.") && !name.matches("java\\.(lang\\.(Object|Cloneable)|io\\.Serializable)") && collection(wanted, depth)) {
            return;
        }
        DeclaredType own = mirrors.instance(element, wanted);
        makers(own, wanted);
        boolean isAbstract = element.getModifiers().contains(Modifier.ABSTRACT);
        boolean isJdk = mirrors.isJdk(element);
        List<String> others = new ArrayList<>(List.of(SOURCES.getOrDefault(name, "").split(" ")));
        if (isAbstract && !isJdk) {
            others.addAll(heirs.of(name));
        }
        List<TypeElement> sources = others.stream().filter(it -> !it.isEmpty()).map(mirrors::element)
                .filter(it -> it != null && mirrors.isVisible(it) && !it.getModifiers().contains(Modifier.ABSTRACT))
                .limit(MOST_HEIRS).toList();
        sources.forEach(source -> makers(mirrors.instance(source, wanted), wanted));
        if (isAbstract && element.getKind() != ElementKind.ENUM && (sources.isEmpty() || !isJdk && depth == 1)
                && !name.matches("java\\.(lang\\.(Comparable|Number)|io\\.Serializable)")) {
            stubs.add(own);
        }
        if (!isJdk && depth < DEPTH - 1 && element.getKind() != ElementKind.ENUM) {
            heirs.factoriesOf(name).stream().map(mirrors::element).filter(it -> it != null && mirrors.isVisible(it))
                    .limit(MOST_FACTORIES).forEach(factory -> makers(mirrors.instance(factory, null), wanted));
        }
        if (!isJdk) {
            // A builder is nested in what it builds.
            ElementFilter.typesIn(members.of(element)).stream()
                    .filter(it -> it.getKind() == ElementKind.CLASS && it.getSimpleName().toString().matches(".*(Builder|Factory)"))
                    .forEach(it -> builder(own, mirrors.instance(it, null), wanted, depth));
        }
        if (depth < DEPTH - 1 && element.getKind() != ElementKind.ENUM) {
            modifiers(own, isJdk);
        }
    }

    /** Whether it is a collection, or is made from one. */
    private boolean collection(TypeMirror wanted, int depth) {
        boolean isFound = false;
        for (String name : Stream.concat(Catalogue.SEQUENCES.stream(), Catalogue.MAPS.stream()).toList()) {
            DeclaredType type = mirrors.instance(mirrors.element(name), wanted);
            if (mirrors.fits(type, wanted) && (!isFound || name.endsWith("HashSet"))) {
                catalogue.type(type);
                type.getTypeArguments().forEach(part -> need(part, depth));
                isFound = true;
            }
        }
        List<? extends TypeMirror> parts = Mirrors.arguments(mirrors.ground(wanted));
        String view = Map.of("java.util.Iterator", "iterator", "java.util.ListIterator", "listIterator",
                "java.util.stream.Stream", "stream").get(mirrors.runtimeName(wanted));
        if (view == null || parts.isEmpty()) {
            return isFound;
        }
        Catalogue.Callable callable = Members.expression(Catalogue.hole(0) + "." + view + "()", view, "maker");
        callable.receiver = true;
        catalogue.add(callable, List.of(mirrors.type("java.util.List", parts.get(0))), mirrors.ground(wanted));
        return true;
    }

    /** The constructors, factories and constants of {@code owner} that give a {@code wanted}. */
    private void makers(DeclaredType owner, TypeMirror wanted) {
        TypeElement type = Mirrors.elementOf(owner);
        boolean isJdk = mirrors.isJdk(type);
        int calls = 0;
        int constants = 0;
        for (Element member : members.of(type)) {
            if (member instanceof VariableElement field && Members.isStatic(field)) {
                if (mirrors.fits(field.asType(), wanted) && !isLiteral(field.asType())
                        && (field.getKind() == ElementKind.ENUM_CONSTANT || constants++ < MOST_MAKERS / 3)) {
                    members.read(owner, field, "maker");
                }
            } else if (member instanceof ExecutableElement call && calls < MOST_MAKERS && !isAbstractConstructor(call)
                    && (Members.isStatic(call) || call.getKind() == ElementKind.CONSTRUCTOR)
                    && type.getKind() != ElementKind.ENUM && (!isJdk || isSimple(type, call))) {
                calls += members.call(owner, call, wanted, "maker") == null ? 0 : 1;
            }
        }
    }

    /** The JDK has many ways to make a thing, of which those from literals and streams are enough. */
    private boolean isSimple(TypeElement type, ExecutableElement call) {
        String name = call.getSimpleName().toString();
        boolean readsTheWorld = call.getParameters().isEmpty()
                && (name.equals("getInstance") || type.getSimpleName().toString().matches("Date|.*Calendar|.*Random"));
        boolean isOld = mirrors.elements.isDeprecated(call) && !type.getSimpleName().toString().matches("Locale|URL");
        return !readsTheWorld && !isOld && !UNSTEADY.matcher(name).matches() && call.getParameters().size() <= 6
                && call.getParameters().stream().map(it -> it.asType()).allMatch(it -> isPlain(it)
                        || mirrors.runtimeName(it).matches("java\\.(io\\.(Reader|Writer|(In|Out)putStream)"
                                + "|lang\\.CharSequence|time\\.(Instant|ZoneId|ZoneOffset)|util\\.Collection)"));
    }

    private void builder(DeclaredType owner, DeclaredType builder, TypeMirror wanted, int depth) {
        makers(owner, builder);
        ElementFilter.methodsIn(members.of(Mirrors.elementOf(builder))).stream().filter(this::isInherited)
                .forEach(method -> members.call(builder, method, wanted, "maker"));
        need(builder, depth);
    }

    private void modifiers(DeclaredType owner, boolean isJdk) {
        int count = 0;
        for (Element member : members.of(Mirrors.elementOf(owner))) {
            String name = member.getSimpleName().toString();
            if (count >= (isJdk ? MOST_MODIFIERS / 8 : MOST_MODIFIERS) || Members.isStatic(member)) {
                continue;
            }
            if (member instanceof VariableElement field && !field.getModifiers().contains(Modifier.FINAL)) {
                members.write(owner, field);
                count++;
            } else if (member instanceof ExecutableElement call && isInherited(call) && mayChange(owner, call)
                    && (!isJdk || JDK_MODIFIER.matcher(name).matches() && isSimple(Mirrors.elementOf(owner), call))) {
                members.call(owner, call, null, "modifier");
                count++;
            }
        }
    }

    private boolean mayChange(DeclaredType owner, ExecutableElement call) {
        String name = call.getSimpleName().toString();
        boolean isFluent = mirrors.runtimeName(call.getReturnType()).equals(mirrors.runtimeName(owner));
        return call.getReturnType().getKind() == TypeKind.VOID || isFluent
                || !call.getParameters().isEmpty() && !GETTER.matcher(name).matches() && !name.matches("equals|compareTo");
    }
}
