"""The fields whose result tables we imitate. The names are real or plausible; every number is invented."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    """A column's quantity. `better` is None where the name does not say, so only an arrow can."""

    name: str
    better: str | None
    low: float
    high: float
    decimals: int
    percent: bool = False
    signed: bool = False


@dataclass(frozen=True)
class Domain:
    row_headers: tuple[str, ...]
    rows: tuple[str, ...]
    group_header: str
    groups: tuple[str, ...]
    settings: tuple[str, ...]
    datasets: tuple[str, ...]
    metrics: tuple[Metric, ...]


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


def _rate(name: str, low: float = 35, high: float = 95, better: str = "up") -> Metric:
    return Metric(name, better, low, high, 1, percent=True)


GENERAL_METRICS = (
    Metric("Score", None, 10, 90, 1),
    Metric("Index", None, 0.1, 4.5, 2),
    Metric("Ratio", None, 0.2, 1.9, 2),
    Metric("Shift", None, -6, 6, 1, signed=True),
    Metric("Gap", None, -4, 9, 2),
    Metric("Margin", None, 1, 30, 1),
)

DOMAINS = (
    Domain(
        _names("Method, Backbone, Model"),
        _names(
            "ResNet-50, ResNet-101, ViT-B/16, ViT-L/14, Swin-T, Swin-B, DeiT-S, ConvNeXt-B, MAE, BEiT, "
            "DINOv2, MoCo v3, SimCLR, BYOL, SwAV, EfficientNet-B4, RegNetY, MobileNetV3, CoAtNet, "
            "MaxViT, PVTv2, DenseNet-121, EVA-02, FocalNet, Hiera, CaiT"
        ),
        "Training",
        _names("Supervised, Self-supervised, Distilled, Semi-supervised, From scratch"),
        _names("Linear probe, Fine-tuned, Zero-shot"),
        _names(
            "ImageNet, CIFAR-100, Places, Flowers, Pets, Cars, Food, DTD, SUN397, EuroSAT, Aircraft, Caltech"
        ),
        (
            _rate("Top-1", 55, 90),
            _rate("Top-5", 80, 99),
            _rate("k-NN", 45, 85),
            _rate("mCE", 35, 80, "down"),
            Metric("ECE", "down", 0.01, 0.2, 3),
            Metric("GFLOPs", "down", 1, 65, 1),
            Metric("Images/s", "up", 250, 4800, 0),
        ),
    ),
    Domain(
        _names("Method, Detector"),
        _names(
            "Faster R-CNN, Mask R-CNN, RetinaNet, FCOS, DETR, Deformable DETR, DINO, YOLOv8, YOLOX, "
            "CenterNet, ATSS, Sparse R-CNN, Cascade R-CNN, Mask2Former, SOLOv2, DeepLabv3+, SegFormer, "
            "UPerNet, RT-DETR, GFL, TOOD, QueryInst, PointRend, OneFormer"
        ),
        "Backbone",
        _names("R50, R101, Swin-L, X101, HRNet"),
        _names("Single-scale, Multi-scale, With TTA"),
        _names("COCO, LVIS, VOC, ADE20K, Cityscapes, BDD100K, Objects365, KITTI, CrowdHuman, Mapillary"),
        (
            _rate("AP", 28, 60),
            _rate("AP50", 48, 80),
            _rate("AP75", 30, 66),
            _rate("mIoU", 35, 84),
            _rate("AR", 40, 75),
            _rate("PQ", 32, 62),
            Metric("FPS", "up", 4, 140, 1),
            Metric("Latency", "down", 6, 240, 0),
        ),
    ),
    Domain(
        _names("Model, System"),
        _names(
            "BERT-base, BERT-large, RoBERTa, ALBERT, ELECTRA, DeBERTa, XLNet, T5-base, BART, GPT-2, "
            "Llama-2 7B, Mistral 7B, Gemma 2B, Phi-2, Qwen2 7B, Falcon 40B, OPT 13B, Pythia 12B, BLOOM, "
            "Flan-T5, Vicuna, MPT 30B, OLMo, BiLSTM, Longformer"
        ),
        "Adaptation",
        _names("Full tuning, LoRA, Adapters, Prompting, Prefix tuning"),
        _names("0-shot, 5-shot, In-domain"),
        _names("MNLI, QQP, SST-2, CoLA, RTE, SQuAD, BoolQ, MMLU, GSM8K, HellaSwag, ARC-c, TriviaQA, PIQA"),
        (
            _rate("Acc."),
            _rate("F1", 50, 93),
            _rate("EM", 25, 86),
            _rate("Precision", 55, 96),
            _rate("Recall", 48, 94),
            Metric("PPL", "down", 4, 38, 2),
            Metric("MCC", "up", -0.1, 0.75, 3),
        ),
    ),
    Domain(
        _names("System, Model"),
        _names(
            "Transformer, Transformer-big, ConvS2S, RNNSearch, mBART, M2M-100, NLLB, Marian, DeltaLM, "
            "mT5, GLAT, CMLM, Levenshtein, kNN-MT, Back-translation, R-Drop, Reranking, MBR decoding, "
            "Beam search, Ensemble, Pivot, DynamicConv, ALMA, Tower"
        ),
        "Data",
        _names("Bilingual, Multilingual, Unsupervised, Low-resource, Constrained"),
        _names("Dev, Test, Out-of-domain"),
        _names("En-De, De-En, En-Fr, Fr-En, En-Zh, Zh-En, En-Ro, Ro-En, En-Ja, En-Cs, Ru-En, Tr-En"),
        (
            Metric("BLEU", "up", 14, 44, 1),
            Metric("chrF", "up", 40, 68, 1),
            Metric("COMET", "up", -0.3, 0.88, 3),
            Metric("TER", "down", 35, 72, 1),
            Metric("METEOR", "up", 20, 46, 2),
            Metric("ΔBLEU", "up", -2.5, 3.5, 1, signed=True),
            Metric("Tokens/s", "up", 600, 9500, 0),
        ),
    ),
    Domain(
        _names("Method, Generator"),
        _names(
            "DDPM, DDIM, ADM, LDM, DiT-XL, EDM, StyleGAN2, BigGAN, VQGAN, MaskGIT, NVAE, Glow, SwinIR, "
            "Restormer, EDSR, RCAN, ESRGAN, NAFNet, HAT, Uformer, U-ViT, Bicubic, MPRNet, Real-ESRGAN"
        ),
        "Family",
        _names("Diffusion, Adversarial, Autoregressive, Regression, Flow-based"),
        _names("Scale 2, Scale 4, Noisy input"),
        _names("FFHQ, CelebA, LSUN, Set5, Set14, Urban100, Manga109, DIV2K, GoPro, SIDD, BSD100"),
        (
            Metric("FID", "down", 1.8, 42, 2),
            Metric("PSNR", "up", 22, 39, 2),
            Metric("SSIM", "up", 0.62, 0.97, 3),
            Metric("LPIPS", "down", 0.04, 0.42, 3),
            Metric("NIQE", "down", 2.5, 8, 2),
            Metric("KID", "down", 0.4, 19, 1),
            Metric("NFE", "down", 10, 1000, 0),
        ),
    ),
    Domain(
        _names("Model, Forecaster"),
        _names(
            "ARIMA, Prophet, DeepAR, N-BEATS, N-HiTS, Informer, Autoformer, FEDformer, PatchTST, "
            "DLinear, TimesNet, TiDE, TFT, LSTNet, TCN, XGBoost, LightGBM, Crossformer, Chronos, Moirai, "
            "Seasonal naive, Theta, SCINet, TSMixer"
        ),
        "Horizon",
        _names("Short term, Medium term, Long term, Day ahead, Week ahead"),
        _names("Univariate, Multivariate, With covariates"),
        _names("ETTh1, ETTh2, ETTm1, Weather, Traffic, Electricity, Exchange, Solar, Wind, Retail, M4"),
        (
            Metric("MSE", "down", 0.12, 0.95, 3),
            Metric("MAE", "down", 0.18, 0.8, 3),
            Metric("RMSE", "down", 2, 48, 2),
            _rate("MAPE", 3, 34, "down"),
            Metric("CRPS", "down", 0.03, 0.5, 3),
            Metric("Log-lik.", "up", -9.5, -0.6, 2),
            _rate("Coverage", 68, 97),
        ),
    ),
    Domain(
        _names("Algorithm, Agent"),
        _names(
            "PPO, SAC, TD3, DDPG, A2C, TRPO, DQN, Rainbow, IMPALA, MuZero, DreamerV3, CQL, IQL, BCQ, "
            "AWAC, Behavior cloning, MBPO, REDQ, DrQ-v2, TD-MPC, Diffuser, GAIL, QR-DQN, MPO"
        ),
        "Dataset",
        _names("Expert, Medium, Replay, Random, Mixed"),
        _names("100k steps, 1M steps, Offline"),
        _names("Hopper, Walker2d, HalfCheetah, Ant, Humanoid, Reacher, Swimmer, Kitchen, AntMaze, Pusher"),
        (
            Metric("Return", "up", 300, 9800, 0),
            Metric("Reward", "up", -180, 260, 1),
            _rate("Success", 12, 98),
            Metric("Regret", "down", 3, 85, 1),
            Metric("IQM", "up", 0.1, 1.9, 2),
            Metric("Cost", "down", 2, 70, 1),
            Metric("Hours", "down", 1, 46, 1),
        ),
    ),
    Domain(
        _names("Method, Network"),
        _names(
            "U-Net, U-Net++, nnU-Net, V-Net, Attention U-Net, TransUNet, Swin UNETR, UNETR, SegResNet, "
            "MedSAM, PraNet, MedNeXt, DeepMedic, Mean Teacher, CLAM, TransMIL, ABMIL, CheXNet, "
            "Radiomics, Random forest, Atlas-based, HoVer-Net, FCN-8s, CoTr"
        ),
        "Modality",
        _names("CT, MRI, Ultrasound, X-ray, PET"),
        _names("Internal, External, Cross-site"),
        _names("Liver, Kidney, Spleen, Pancreas, Aorta, Prostate, Lung, Colon, Heart, Stomach, Brain"),
        (
            _rate("Dice", 58, 96),
            Metric("HD95", "down", 1.5, 32, 2),
            Metric("AUC", "up", 0.61, 0.98, 3),
            _rate("Sens.", 55, 97),
            _rate("Spec.", 62, 98),
            Metric("ASSD", "down", 0.3, 6.5, 2),
            Metric("Kappa", "up", 0.3, 0.92, 2),
        ),
    ),
    Domain(
        _names("Model, Encoder"),
        _names(
            "wav2vec 2.0, HuBERT, WavLM, Whisper, Conformer, Zipformer, Branchformer, RNN-T, Jasper, "
            "QuartzNet, data2vec, XLS-R, DeepSpeech 2, ContextNet, ECAPA-TDNN, x-vector, SepFormer, "
            "Conv-TasNet, Demucs, Paraformer, Citrinet, BEST-RQ, Hybrid HMM, Emformer"
        ),
        "Decoding",
        _names("Streaming, Offline, With LM, Greedy, Rescored"),
        _names("Clean, Noisy, Far-field"),
        _names(
            "LibriSpeech, TED-LIUM, AMI, CHiME-4, VoxCeleb, WSJ, Switchboard, FLEURS, GigaSpeech, AISHELL"
        ),
        (
            _rate("WER", 2, 29, "down"),
            _rate("CER", 1, 17, "down"),
            Metric("EER", "down", 0.6, 9, 2),
            Metric("PESQ", "up", 1.6, 3.9, 2),
            Metric("SI-SDR", "up", -3, 21, 1),
            Metric("MOS", "up", 2.7, 4.6, 2),
            Metric("RTF", "down", 0.02, 0.9, 3),
        ),
    ),
    Domain(
        _names("Method, Model"),
        _names(
            "GCN, GAT, GraphSAGE, GIN, SGC, APPNP, GCNII, PNA, Graphormer, GraphGPS, node2vec, DeepWalk, "
            "LightGCN, NGCF, SASRec, BERT4Rec, BPR-MF, TransE, RotatE, ComplEx, R-GCN, MixHop, ChebNet, "
            "MLP"
        ),
        "Split",
        _names("Transductive, Inductive, Cold start, Temporal, Sparse"),
        _names("Validation, Test, Perturbed"),
        _names("Cora, Citeseer, PubMed, Reddit, Amazon, Yelp, Gowalla, MovieLens, FB15k, WN18RR, Flickr"),
        (
            Metric("MRR", "up", 0.18, 0.62, 3),
            _rate("Hits@10", 32, 82),
            Metric("NDCG", "up", 0.04, 0.48, 4),
            _rate("Macro-F1", 44, 91),
            Metric("AUROC", "up", 62, 98, 2),
            Metric("Mean rank", "down", 90, 5200, 0),
            Metric("Memory", "down", 0.4, 31, 1),
        ),
    ),
)
